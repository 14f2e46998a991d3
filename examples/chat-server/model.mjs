// A scripted model, so that no API key is needed. It answers from the history alone.

const HELP = 'I am a script. Try "email Lunch is ready", or "report 20" for a job of 20 seconds.';

export function model({ messages }) {
  const { role, content, source, status } = messages.at(-1);
  if (source === 'async-results') {
    return { text: `The report has come back: ${content.match(/^(\{|Error:).*/gm)?.join(' ')}` };
  }
  if (role === 'tool') {
    return { text: status === 'running' ? 'A worker is on it.' : `The tool said: ${content}` };
  }
  const [, command, rest] = /^(email|report)\b\s*(.*)/is.exec(content) ?? [];
  if (!command) return { text: HELP };
  const call =
    command.toLowerCase() === 'email'
      ? { name: 'send_email', arguments: { text: rest } }
      : { name: 'build_report', arguments: { seconds: Number(rest || 10) } };
  return { toolCalls: [call] };
}

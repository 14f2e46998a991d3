// The least that a loop can do: parse, validate, run in parallel, stringify. It has no timeouts,
// cancellation, hooks or error handling.

export function prepare(script) {
  const tools = new Map(script.tools.map((tool) => [tool.name, tool]));

  async function runCall({ id, name, text }) {
    const tool = tools.get(name);
    const args = JSON.parse(text);
    const content = tool.check(args) ? JSON.stringify(await tool.execute(args)) : 'Invalid';
    return { role: 'tool', toolCallId: id, content };
  }

  return async () => {
    const nextTurn = script.play();
    const messages = [{ role: 'user', content: script.prompt }];
    for (;;) {
      const turn = nextTurn(messages);
      const { text, calls } = await (script.streamed ? collect(stream(turn)) : turn);
      messages.push({ role: 'assistant', content: text, calls });
      if (calls.length === 0) return messages;
      messages.push(...(await Promise.all(calls.map(runCall))));
    }
  };
}

export const read = (messages) => ({
  results: messages.filter(({ role }) => role === 'tool'),
  text: messages.at(-1).content,
});

async function* stream({ text, calls }) {
  if (text) yield { type: 'text', text };
  for (const call of calls) {
    yield { type: 'start', id: call.id, name: call.name };
    for (const delta of call.deltas) yield { type: 'delta', id: call.id, delta };
    yield { type: 'call', call };
  }
  yield { type: 'finish' };
}

async function collect(parts) {
  const turn = { text: '', calls: [] };
  for await (const part of parts) {
    if (part.type === 'text') turn.text += part.text;
    if (part.type === 'call') turn.calls.push(part.call);
  }
  return turn;
}

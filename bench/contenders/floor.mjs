// The least that a loop can do: parse, validate, run in parallel, stringify. It has no timeouts,
// cancellation, hooks or error handling.

import { gather, wholeOf } from './parts.mjs';

export function prepare(script) {
  const answer = script.streamed ? gather : wholeOf;
  const tools = new Map(script.tools.map((tool) => [tool.name, tool]));

  async function runCall({ id, name, arguments: text }) {
    const tool = tools.get(name);
    const args = JSON.parse(text);
    const content = tool.check(args) ? JSON.stringify(await tool.execute(args)) : 'Invalid';
    return { role: 'tool', toolCallId: id, content };
  }

  return async () => {
    const nextTurn = script.play();
    const messages = [{ role: 'user', content: script.prompt }];
    for (;;) {
      const { text, toolCalls } = await answer(nextTurn(messages));
      messages.push({ role: 'assistant', content: text, toolCalls });
      if (toolCalls.length === 0) return messages;
      messages.push(...(await Promise.all(toolCalls.map(runCall))));
    }
  };
}

export const read = (messages) => ({
  results: messages.filter(({ role }) => role === 'tool'),
  text: messages.at(-1).content,
});

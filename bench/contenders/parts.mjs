// A turn as a stream of toolrun's parts. The loops that have no format of their own read it too.

export async function* partsOf({ text, calls, pause }) {
  if (text && pause) await pause();
  if (text) yield { type: 'text', text };
  for (const { id, name, text, deltas } of calls) {
    if (pause) await pause();
    yield { type: 'tool-call-start', id, name };
    for (const delta of deltas) yield { type: 'tool-call-delta', id, delta };
    yield { type: 'tool-call', id, name, arguments: text };
  }
  yield { type: 'finish' };
}

export const toolCallOf = ({ id, name, text }) => ({ id, name, arguments: text });

export const wholeOf = async ({ text, calls }) => ({ text, toolCalls: calls.map(toolCallOf) });

/** Reads a streamed turn to its end, and gives it whole. */
export async function gather(turn) {
  const whole = { text: '', toolCalls: [] };
  for await (const part of partsOf(turn)) {
    if (part.type === 'text') whole.text += part.text;
    if (part.type === 'tool-call') whole.toolCalls.push(part);
  }
  return whole;
}

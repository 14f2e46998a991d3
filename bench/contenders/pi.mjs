// pi's bare loop, without its `Agent` class or an event queue. It validates with its own compiler.
// Its providers parse the arguments, so the model here does: once, where theirs do at each delta.

import { runAgentLoop } from '@earendil-works/pi-agent-core';

const model = { id: 'scripted', api: 'scripted', provider: 'scripted' };
const config = { model, toolExecution: 'parallel', convertToLlm: (messages) => messages };

export function prepare(script, onResult) {
  const tools = script.tools.map(({ name, description, parameters, execute }) => ({
    name,
    label: name,
    description,
    parameters,
    execute: async (_id, args) => ({
      content: [{ type: 'text', text: JSON.stringify(await execute(args)) }],
    }),
  }));
  const emit = ({ type }) => {
    if (type === 'tool_execution_end') onResult?.();
  };
  return () => {
    const nextTurn = script.play();
    const respond = (_model, { messages }) => {
      const message = { role: 'assistant', content: [], stopReason: 'stop', timestamp: 0 };
      const events = (script.streamed ? stream : whole)(nextTurn(messages), message);
      return { [Symbol.asyncIterator]: () => events, result: async () => message };
    };
    const prompt = { role: 'user', content: script.prompt, timestamp: 0 };
    return runAgentLoop([prompt], { messages: [], tools }, config, emit, undefined, respond);
  };
}

export const read = (messages) => ({
  results: messages
    .filter(({ role }) => role === 'toolResult')
    .map(({ toolCallId, content }) => ({ toolCallId, content: content[0].text })),
  text: messages.at(-1).content[0].text,
});

const blockOf = ({ id, name, text }) => ({
  type: 'toolCall',
  id,
  name,
  arguments: JSON.parse(text),
});

async function* whole({ text, calls }, message) {
  message.content = text ? [{ type: 'text', text }] : calls.map(blockOf);
  yield { type: 'done', message };
}

async function* stream({ text, calls, pause }, partial) {
  yield { type: 'start', partial };
  if (text && pause) await pause();
  if (text) {
    partial.content.push({ type: 'text', text });
    yield { type: 'text_delta', contentIndex: 0, delta: text, partial };
  }
  for (const call of calls) {
    if (pause) await pause();
    const contentIndex = partial.content.length;
    yield { type: 'toolcall_start', contentIndex, partial };
    for (const delta of call.deltas) yield { type: 'toolcall_delta', contentIndex, delta, partial };
    const toolCall = blockOf(call);
    partial.content.push(toolCall);
    yield { type: 'toolcall_end', contentIndex, toolCall, partial };
  }
  yield { type: 'done', message: partial };
}

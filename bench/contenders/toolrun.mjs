// toolrun's `Agent`, from the built package. Only truncation is off, since no peer truncates.

import { Agent } from 'toolrun';

export const toolsOf = (script) =>
  script.tools.map(({ name, description, parameters, execute, options }) => ({
    name,
    description,
    parameters,
    execute,
    ...options,
  }));

export function modelOf(script) {
  const nextTurn = script.play();
  const answer = script.streamed ? stream : whole;
  // The request is built as it is read, so this reads what a provider would send.
  return ({ messages, tools }) => answer(nextTurn(messages, tools));
}

export function prepare(script, onResult) {
  const tools = toolsOf(script);
  return async () => {
    const model = modelOf(script);
    const maxIterations = script.turns.length;
    const agent = Agent.create({ model, tools, onResult, maxIterations, maxResultChars: Infinity });
    await agent.run(script.prompt);
    return agent;
  };
}

export const read = ({ messages }) => ({
  results: messages.filter(({ role }) => role === 'tool'),
  text: messages.at(-1).content,
});

export const toolCallOf = ({ id, name, text }) => ({ id, name, arguments: text });

const whole = async ({ text, calls }) => ({ text, toolCalls: calls.map(toolCallOf) });

async function* stream({ text, calls, pause }) {
  if (text) yield { type: 'text', text };
  for (const { id, name, text, deltas } of calls) {
    yield { type: 'tool-call-start', id, name };
    for (const delta of deltas) yield { type: 'tool-call-delta', id, delta };
    yield { type: 'tool-call', id, name, arguments: text };
    if (pause) await pause();
  }
  yield { type: 'finish' };
}

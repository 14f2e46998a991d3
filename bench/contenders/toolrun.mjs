// toolrun's `Agent`, from the built package. Only truncation is off, since no peer truncates.

import { Agent } from 'toolrun';
import { partsOf, wholeOf } from './parts.mjs';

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
  const answer = script.streamed ? partsOf : wholeOf;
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

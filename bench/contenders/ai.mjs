// The AI SDK: `generateText` for whole turns, and for streamed ones the variant of `streamText`
// that keeps no replay. Its tools return text, which it copies less than it does objects.

import { experimental_streamTextLowMemory, generateText, isStepCount, jsonSchema } from 'ai';
import { languageModelOf } from './language-model.mjs';

export const toolsOf = (script) =>
  Object.fromEntries(
    script.tools.map(({ name, description, parameters, check, execute }) => {
      const validate = (value) =>
        check(value) ? { success: true, value } : { success: false, error: new Error('Invalid') };
      const inputSchema = jsonSchema(parameters, { validate });
      const run = async (args) => JSON.stringify(await execute(args));
      return [name, { description, inputSchema, execute: run }];
    }),
  );

export const optionsOf = (script) => ({
  model: languageModelOf(script),
  prompt: script.prompt,
  stopWhen: isStepCount(script.turns.length),
  telemetry: { isEnabled: false },
});

export function prepare(script, onResult) {
  const tools = toolsOf(script);
  const run = script.streamed ? streamSteps : generateSteps;
  return () => run({ ...optionsOf(script), tools, onToolExecutionEnd: onResult });
}

const generateSteps = async (options) => (await generateText(options)).steps;

const lowMemoryParts = (options) => experimental_streamTextLowMemory(options).stream;

export async function streamSteps(options, partsOf = lowMemoryParts) {
  const steps = [];
  const onStepEnd = (step) => steps.push(step);
  for await (const _part of partsOf({ ...options, onStepEnd }));
  return steps;
}

export const read = (steps) => ({
  results: steps
    .flatMap(({ response }) => response.messages)
    .filter(({ role }) => role === 'tool')
    .flatMap(({ content }) => content)
    .map(({ toolCallId, output }) => ({ toolCallId, content: output.value })),
  text: steps.at(-1).text,
});

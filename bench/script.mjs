// What every contender is given: tools, the model's turns, and the results that must come back.

import { Compile } from 'typebox/schema';

export const ANSWER = 'Done.';

export const range = (length, make) => Array.from({ length }, (_, index) => make(index));

export const objectOf = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
});

/** A tool. `check` is a compiled validator, for the contenders that bring none. */
export function toolOf(name, parameters, execute, options) {
  const validator = Compile(parameters);
  const check = (args) => validator.Check(args);
  return { name, description: `The ${name} tool`, parameters, check, execute, options };
}

/** A call as a model writes it, with the text that the model must get back. */
export function callOf(id, name, args, output, deltaLength = Infinity) {
  const text = JSON.stringify(args);
  const size = Math.min(deltaLength, text.length);
  const deltas = range(Math.ceil(text.length / size), (i) => text.slice(i * size, (i + 1) * size));
  return { id, name, text, deltas, expected: JSON.stringify(output) };
}

/** A turn for each batch of calls, and then the answer. */
export function scriptOf(tools, batches, streamed = false) {
  const turns = [...batches.map((calls) => ({ calls })), { calls: [], text: ANSWER }];
  return { prompt: 'Go.', tools, turns, calls: batches.flat(), streamed, play: () => play(turns) };
}

/** Gives one run's turns. It looks at each request, so none can be left unbuilt. */
function play(turns) {
  let next = 0;
  let seen = 0;
  return (messages) => {
    if (messages.length <= seen) throw new Error('The history did not grow between turns');
    seen = messages.length;
    return turns[next++];
  };
}

export const LOOKUP = objectOf({
  query: { type: 'string' },
  page: { type: 'integer' },
  tags: { type: 'array', items: { type: 'string' } },
});

export const found = ({ page }) => ({
  page,
  title: 'Quarterly revenue by region',
  url: 'https://example.com/reports/q4',
  score: 0.93,
});

export const lookupTool = (options) =>
  toolOf('lookup', LOOKUP, async (args) => found(args), options);

/** About 100 bytes in and out. Each result differs, so two that are swapped are noticed. */
export function lookupCall(page, name = 'lookup') {
  const query = 'revenue of the fourth quarter by region';
  const args = { query, page, tags: ['finance', 'reports', 'internal'] };
  return callOf(`call_${page}`, name, args, found(args));
}

export const lookupBatches = (turns, width) =>
  range(turns, (turn) => range(width, (index) => lookupCall(turn * width + index)));

export const lookups = (turns, width, streamed) =>
  scriptOf([lookupTool()], lookupBatches(turns, width), streamed);

/** Throws unless there is one result for each call, in order, with the text expected. */
export function checkResults(calls, results) {
  if (results.length !== calls.length) {
    throw new Error(`Expected ${calls.length} results, and got ${results.length}`);
  }
  calls.forEach(({ id, expected }, index) => {
    const { toolCallId, content } = results[index];
    if (toolCallId !== id || content !== expected) {
      throw new Error(`Wrong result for ${id}: ${toolCallId}, ${String(content).slice(0, 200)}`);
    }
  });
}

/** Throws unless a run had every result and reached the answer. */
export function checkRun(script, { results, text }) {
  checkResults(script.calls, results);
  if (text !== ANSWER) throw new Error(`The run ended with ${JSON.stringify(text)}`);
}

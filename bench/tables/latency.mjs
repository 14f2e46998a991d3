// What a person waits for, with a model and tools that take real time.

import { setTimeout as sleep } from 'node:timers/promises';
import { load, PEERS } from '../contenders.mjs';
import { median } from '../measure.mjs';
import { checkRun, found, LOOKUP, lookupCall, scriptOf, toolOf } from '../script.mjs';

/** How long the model takes to write each call, and its answer. */
const WRITING_MS = 100;
const RUNS = 3;

const taking = (name, ms, options) =>
  toolOf(name, LOOKUP, (args) => sleep(ms, found(args)), options);

/** `names` has a list of tool names for each turn. */
function paced(tools, names) {
  let page = 0;
  const batches = names.map((turn) => turn.map((name) => lookupCall(page++, name)));
  const script = scriptOf(tools, batches, true);
  for (const turn of script.turns) turn.pause = () => sleep(WRITING_MS);
  return script;
}

const mixedBatch = (options) =>
  paced(
    [taking('slow', 400, options), taking('quick', 10, options)],
    [['slow', 'quick', 'quick', 'quick']],
  );

const longJob = (options) =>
  paced(
    [taking('job', 800, options), taking('step', 100)],
    [['job'], ['step'], ['step'], ['step']],
  );

/** The medians of when the first result is seen, and of when the task is done. */
async function timeline(script, { prepare, read }) {
  let seen;
  const run = prepare(script, () => {
    seen ??= performance.now();
  });
  const first = [];
  const done = [];
  while (done.length < RUNS) {
    seen = undefined;
    const began = performance.now();
    const outcome = await run();
    done.push(performance.now() - began);
    if (!seen) throw new Error('No result was reported');
    first.push(seen - began);
    checkRun(script, read(outcome));
  }
  return { first: median(first), done: median(done) };
}

/** toolrun's task is done when the model has answered again, with the job's result before it. */
const untilDelivered = ({ prepare, read }) => ({
  prepare(script, onResult) {
    script.turns.push(script.turns.at(-1));
    const run = prepare(script, onResult);
    return async () => {
      const agent = await run();
      await agent.idle();
      return agent;
    };
  },
  read(agent) {
    const { results, text } = read(agent);
    const delivery = agent.messages.find(({ source }) => source === 'async-results');
    const content = delivery?.content.match(/completed:\n(.*)/)?.[1];
    return { results: results.with(0, { ...results[0], content }), text };
  },
});

function row(id, title, moment, makeScript, adapt = (toolrun) => toolrun) {
  async function measure(name) {
    const contender = await load(name);
    const times = await timeline(makeScript(), name === 'toolrun' ? adapt(contender) : contender);
    return times[moment];
  }
  return { id, title, unit: 'ms', measure };
}

export const latency = {
  id: 'latency',
  columns: ['toolrun', ...PEERS],
  rows: [
    row('first-result', 'Mixed batch: the first result', 'first', mixedBatch),
    row('task', 'Mixed batch: the whole task', 'done', mixedBatch),
    row('task-eager', 'Mixed batch: the whole task, with `eager`', 'done', () =>
      mixedBatch({ eager: true }),
    ),
    row(
      'task-background',
      'Long job: the whole task, with `blocking: false`',
      'done',
      () => longJob({ blocking: false }),
      untilDelivered,
    ),
  ],
};

// Random conversations, whose callbacks stall, throw odd values and call back in. After each, the
// package's promises must hold. Set SIMULATION_RUNS for a longer search.

import { AsyncLocalStorage } from 'node:async_hooks';
import * as fc from 'fast-check';
import { Agent } from 'toolrun';
import { expect, test, vi } from 'vitest';
import { oddValues } from './odd-values.mjs';
import {
  deliveries,
  expectValidHistory,
  occurrences,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const TOOLS = {
  plain: {},
  locked: { lock: 'k' },
  flaky: { retry: { attempts: 2, delayMs: 3 } },
  guarded: { needsApproval: true, lock: 'k' },
  eager: { eager: true },
  job: { blocking: false },
  lockedJob: { blocking: false, lock: 'k' },
  slow: { backgroundAfterMs: 5 },
  remote: { lock: 'r' },
  hosted: { execute: undefined },
  hostedJob: { execute: undefined, blocking: false },
};
const CALLBACKS = ['onBeforeToolCall', 'onApproval', 'onAfterToolCall', 'onResult', 'onCheckpoint'];
const EVENTS = ['tool:start', 'tool:result', 'async:tool:complete', 'execution:complete'];

const first = (pending) => pending[0]?.toolCallId ?? 'none';
const ACTIONS = {
  run: (agent) => agent.run('more'),
  approve: (agent) => agent.resume({ [first(agent.getPendingApprovals())]: { approved: true } }),
  continue: (agent) => agent.continueWithAsyncResults(),
  cancel: (agent) => agent.cancelAsyncTool(first(agent.getPendingAsyncTools())),
  settle: (agent) => agent.settle(first(agent.getPendingAsyncTools()), { result: 'settled' }),
  abort: (agent) => agent.abort(),
  idle: (agent) => agent.idle(),
  restore: (agent) => Agent.create({ model() {}, snapshot: JSON.stringify(agent.snapshot()) }),
};

const keyOf = (table) => fc.constantFrom(...Object.keys(table));
const rarely = (arbitrary) =>
  fc.oneof({ arbitrary: fc.constant(), weight: 9 }, { arbitrary, weight: 1 });
const list = (arbitrary, maxLength, minLength = 0) =>
  fc.array(arbitrary, { minLength, maxLength, size: 'max' });
const scenarios = fc.record({
  turns: list(list(keyOf(TOOLS), 4), 6, 1),
  // What each callback does in its turn, whichever it is.
  moves: list(
    fc.record({
      delay: fc.constantFrom(0, 0, 1, 4, 9, 30),
      odd: rarely(keyOf(oddValues)),
      action: rarely(keyOf(ACTIONS)),
    }),
    60,
  ),
  user: list(fc.tuple(fc.nat(60), keyOf(ACTIONS)), 5),
  callbacks: fc.subarray(CALLBACKS),
  concurrency: fc.constantFrom(1, 2, undefined),
  autoContinue: fc.boolean(),
});

const storage = new AsyncLocalStorage();
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function simulate({ turns, moves, user, callbacks, concurrency, autoContinue }) {
  const seen = { waits: [], ran: [], hooked: [], emitted: [], finished: [], faults: [] };
  const [script, plan] = [[...moves], [...turns]];
  let made = 0;
  const act = (action) => {
    try {
      const outcome = storage.run('mine', ACTIONS[action], agent);
      if (outcome instanceof Promise) seen.waits.push(track(outcome));
    } catch (error) {
      seen.faults.push(error);
    }
  };
  const unruly =
    (answer) =>
    (...args) => {
      const { delay, odd, action } = script.shift() ?? {};
      if (storage.getStore() !== 'mine') seen.faults.push('a callback ran in another context');
      const value = answer(...args);
      if (action) act(action);
      const end = () => {
        if (odd) throw oddValues[odd]();
        return value;
      };
      return delay ? sleep(delay).then(end) : end();
    };
  const optional = (name, answer = () => {}) =>
    callbacks.includes(name) ? unruly(answer) : undefined;
  const execute = unruly((_, { toolCallId, toolName, defer, signal }) => {
    seen.ran.push(toolCallId);
    signal.addEventListener('abort', () => act(script.shift()?.action ?? 'restore'));
    return toolName === 'remote' ? defer() : `<${toolCallId}>`;
  });
  const host = unruly(({ toolCalls, onResult }) => {
    const results = toolCalls.map(({ id }) => ({
      toolCallId: id,
      status: 'success',
      content: `<${id}>`,
    }));
    seen.ran.push(...toolCalls.map(({ id }) => id));
    onResult?.(results[0]);
    return results;
  });
  async function* model({ messages }) {
    try {
      expectValidHistory(messages);
    } catch (error) {
      seen.faults.push(error);
    }
    for (const name of plan.shift() ?? [])
      yield { type: 'tool-call', id: `${name}-${made++}`, name };
    await unruly(() => {})();
    yield* [{ type: 'text', text: 'ok' }, { type: 'finish' }];
  }
  const agent = Agent.create({
    model,
    tools: Object.entries(TOOLS).map(([name, options]) => ({ name, execute, ...options })),
    hooks: {
      onBeforeToolCall: optional('onBeforeToolCall'),
      onApproval: optional('onApproval', () => ({ approved: true })),
      onAfterToolCall: optional(
        'onAfterToolCall',
        ({ toolCallId }) => void seen.hooked.push(toolCallId),
      ),
      onError() {},
    },
    onToolExecute: async (request) => request.resolve(await host(request)),
    onResult: optional('onResult'),
    onCheckpoint: optional('onCheckpoint'),
    concurrency,
    timeout: 20,
    asyncTools: { autoContinue, concurrency, batchWindowMs: 6, asyncTimeout: 25 },
  });
  agent.on('tool:result', ({ result }) => seen.emitted.push(result));
  agent.on('async:tool:complete', ({ result }) => seen.finished.push(result));
  for (const type of EVENTS)
    agent.on(
      type,
      unruly(() => {}),
    );
  act('run');
  for (const [at, action] of user) setTimeout(act, at, action);
  return { agent, seen, calm: () => void [script, plan].map((left) => left.splice(0)), act };
}

const repeated = (ids) => ids.filter((id, index) => ids.indexOf(id) !== index);

async function check(scenario, reached) {
  const { agent, seen, calm, act } = simulate(scenario);
  await vi.runAllTimersAsync();
  calm();
  // The first denies whatever is paused, and the second takes whatever is still queued.
  for (let round = 0; round < 2; round++) {
    act('run');
    await vi.runAllTimersAsync();
  }
  const { messages } = agent;
  expect(seen.faults).toEqual([]);
  expect(seen.waits.filter(({ state }) => state === 'pending')).toEqual([]);
  expect([seen.waits.at(-1).state, agent.getPendingAsyncTools()]).toEqual(['resolved', []]);
  expectValidHistory(messages);

  const results = toolMessages(messages);
  for (const { status } of results) reached.add(status);
  expect(repeated(repeated(seen.ran))).toEqual([]);
  expect(repeated(seen.ran).filter((id) => !id.startsWith('flaky'))).toEqual([]);
  expect(repeated(seen.emitted.map(({ toolCallId }) => toolCallId))).toEqual([]);
  for (const { toolCallId, status, content } of seen.emitted) {
    expect(results).toContainEqual(expect.objectContaining({ toolCallId, status, content }));
  }
  for (const { toolCallId, status } of results) {
    if (['skipped', 'denied'].includes(status)) expect(seen.ran).not.toContain(toolCallId);
  }
  if (scenario.callbacks.includes('onAfterToolCall')) {
    expect(seen.hooked.toSorted()).toEqual([...new Set(seen.ran)].toSorted());
  }

  const entries =
    deliveries(messages)
      .join('\n')
      .match(/^Tool "/gm) ?? [];
  expect(entries).toHaveLength(results.filter(({ status }) => status === 'running').length);
  for (const output of seen.finished.filter((text) => text?.startsWith('<'))) {
    expect(occurrences(messages, output), output).toBe(1);
  }
}

test('the promises hold in random conversations', { timeout: 3_600_000 }, async () => {
  const numRuns = Number(process.env.SIMULATION_RUNS ?? 300);
  const reached = new Set();
  const property = fc.asyncProperty(scenarios, (scenario) => check(scenario, reached));
  await fc.assert(property, { seed: 1, numRuns });
  expect(reached.size, 'the statuses reached').toBe(8);
});

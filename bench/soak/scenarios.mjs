// Ways for work to end, well and badly. Each checks how its calls ended, and gives their number.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Agent, Executor } from 'toolrun';
import { scriptedModel } from 'toolrun/testing';

const never = () => new Promise(() => {});
const parameters = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
const echo = async ({ n }) => ({ n });
const fail = () => Promise.reject(new Error('No luck'));

const tools = [
  { name: 'echo', parameters, execute: echo },
  { name: 'locked', execute: echo, lock: ({ n }) => `key ${n}` },
  { name: 'fails', execute: fail, retry: { attempts: 2, delayMs: 0 } },
  { name: 'late', execute: never, timeout: 1 },
  { name: 'patient', execute: (_args, { signal }) => once(signal, 'abort') },
  { name: 'endless', execute: never, timeout: Infinity },
  { name: 'job', execute: echo, blocking: false },
  { name: 'lateJob', execute: never, blocking: false, timeout: 1 },
  { name: 'endlessJob', execute: never, blocking: false },
  { name: 'deferred', execute: (_args, { defer }) => defer(), timeout: Infinity, blocking: false },
];

// Ids and lock keys never repeat, so that a table that keeps them grows.
let serial = 0;
function callTo(name) {
  serial++;
  return { id: `call_${serial}`, name, arguments: `{"n":${serial}}` };
}

/** These last the whole soak, as a server's would. */
const lasting = Executor.create({ tools, concurrency: 64, hooks: { onAfterToolCall() {} } });
const { signal: shutdown } = new AbortController();

/** An agent whose listener closes over it: the cycle that wasm must not keep alive. */
function agentCalling(names, options) {
  const model = scriptedModel([{ toolCalls: names.map(callTo) }, 'Done.', 'Done again.']);
  const agent = Agent.create({ model, tools, ...options });
  agent.on('tool:result', () => agent.hasPendingAsyncTools());
  return agent;
}

const next = (emitter, type) => new Promise((resolve) => emitter.once(type, resolve));

function ended(results, expected) {
  const statuses = results.flatMap(({ status }) => status ?? []);
  assert.deepEqual(statuses, expected);
  return statuses.length;
}

export async function mixedBatch() {
  const cases = [
    [callTo('echo'), 'success'],
    [callTo('locked'), 'success'],
    [{ ...callTo('echo'), arguments: '{"n": "1",}' }, 'success'],
    [{ ...callTo('echo'), arguments: '{"n": ' }, 'error'],
    [callTo('missing'), 'error'],
    [callTo('fails'), 'error'],
    [callTo('late'), 'timeout'],
  ];
  const calls = cases.map(([call]) => call);
  const expected = cases.map(([, status]) => status);
  return ended(await lasting.execute(calls, { signal: shutdown, onResult() {} }), expected);
}

export async function abortedBatch() {
  const controller = new AbortController();
  const options = { signal: controller.signal, onResult: () => controller.abort() };
  const executor = Executor.create({ tools });
  const results = await executor.execute(['patient', 'endless', 'echo'].map(callTo), options);
  return ended(results, ['cancelled', 'cancelled', 'success']);
}

export async function cancelledJob() {
  const call = callTo('endlessJob');
  const placeholders = await lasting.execute([call]);
  assert(lasting.cancelAsyncTool(call.id));
  lasting.takeAsyncResults();
  return ended(placeholders, ['running']);
}

export async function continuedAgent() {
  const agent = agentCalling(['echo', 'job', 'lateJob'], { onCheckpoint() {} });
  await agent.run('Go.', { signal: shutdown });
  await agent.idle();
  assert.deepEqual(agent.getPendingAsyncTools(), []);
  return ended(agent.messages, ['success', 'running', 'running']);
}

export async function abortedAgent() {
  const agent = agentCalling(['endless', 'echo']);
  agent.once('tool:result', () => agent.abort());
  await assert.rejects(agent.run('Go.'), { name: 'AbortError' });
  return ended(agent.messages, ['cancelled', 'success']);
}

export async function leftStream() {
  const agent = agentCalling(['patient', 'echo']);
  const failed = next(agent, 'execution:error');
  for await (const { type } of agent.stream('Go.')) if (type === 'tool:result') break;
  await failed;
  return ended(agent.messages, ['cancelled', 'success']);
}

export async function destroyedAgent() {
  const agent = agentCalling(['endlessJob']);
  await agent.run('Go.');
  agent.destroy();
  return ended(agent.messages, ['running']);
}

export async function abandonedAtApproval() {
  const agent = agentCalling(['guarded'], {
    tools: [{ name: 'guarded', needsApproval: true, execute: echo }],
  });
  assert.equal((await agent.run('Go.')).status, 'needs_approval');
  return 1;
}

export async function abandonedWithResults() {
  const agent = agentCalling(['lateJob', 'deferred'], { asyncTools: { autoContinue: false } });
  await agent.run('Go.');
  await agent.idle();
  return ended(agent.messages, ['running', 'running']);
}

export async function abandonedMidRun() {
  const agent = agentCalling(['endless']);
  const started = next(agent, 'tool:start');
  void agent.run('Go.');
  await started;
  return 1;
}

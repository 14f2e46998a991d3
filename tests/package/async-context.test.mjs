import { AsyncLocalStorage } from 'node:async_hooks';
import { Agent, Executor } from 'toolrun';
import { scriptedModel } from 'toolrun/testing';
import { expect, test } from 'vitest';
import { agentWith, background, call, calling, callsTo, drain, gate, manual } from './support.mjs';

const storage = new AsyncLocalStorage();

/** Callbacks that note the store they ran in. */
function witness() {
  const seen = [];
  const note =
    (where, then) =>
    (...args) => {
      seen.push(`${where} in ${storage.getStore()}`);
      return then?.(...args);
    };
  return { seen, note };
}

test("two agents at once see only their own store, whoever's work wakes them", async () => {
  const [first, second] = [gate(), gate()];
  async function converse(user) {
    const { seen, note } = witness();
    const turns = [calling('now', 'later', 'hosted'), 'Wait', calling('now'), 'Done'];
    const agent = Agent.create({
      model: note('model', scriptedModel(turns)),
      tools: [
        {
          name: 'now',
          execute: note('tool', () => first.promise),
          needsApproval: note('guard', () => true),
        },
        {
          name: 'later',
          execute: note('job', () => second.promise),
          blocking: false,
          toModelOutput: note('format', String),
        },
        { name: 'hosted', lock: 'k' },
      ],
      hooks: {
        onBeforeModelCall: note('beforeModel'),
        onBeforeToolCall: note('before'),
        onApproval: note('approval', async () => ({ approved: true })),
        onAfterToolCall: note('after'),
      },
      onToolExecute: note('host', ({ resolve }) => first.promise.then(() => resolve([]))),
      onResult: note('onResult'),
      onCheckpoint: note('checkpoint'),
    });
    const types = ['text:delta', 'tool:result', 'async:tool:complete', 'async:continuation:start'];
    for (const type of types) agent.on(type, note(type));
    await storage.run(user, () => agent.run('go'));
    await agent.idle();
    return new Set(seen);
  }
  const users = ['ann', 'bob'];
  const conversations = Promise.all(users.map(converse));
  for (const { resolve } of [first, second]) {
    await drain();
    storage.run('stranger', resolve);
  }
  for (const [index, seen] of (await conversations).entries()) {
    expect([...seen].filter((entry) => !entry.endsWith(users[index]))).toEqual([]);
    expect(seen.size).toBe(16);
  }
});

test.each([
  ['a slot', {}, { concurrency: 1 }],
  ['a lock', { lock: 'k' }, {}],
  ['a background slot', { blocking: false }, { asyncTools: { concurrency: 1 } }],
])("a call that waited for another batch's %s runs in its own", async (_, own, options) => {
  const [{ seen, note }, opened] = [witness(), gate()];
  const tools = [{ name: 'a', execute: note('tool', () => opened.promise), ...own }];
  const executor = Executor.create({ tools, ...options });
  for (const user of ['ann', 'bob']) storage.run(user, () => executor.execute(callsTo('a')));
  await drain();
  opened.resolve();
  await drain();
  expect(seen).toEqual(['tool in ann', 'tool in bob']);
});

test('timeouts that share a timer, and an abort from elsewhere, each keep their own', async () => {
  const [{ seen, note }, controller] = [witness(), new AbortController()];
  const tools = [manual('late', { timeout: 1 }), manual('stuck')];
  const executor = Executor.create({ tools, hooks: { onAfterToolCall: note('after') } });
  const execute = (user, name) =>
    storage.run(user, () => executor.execute(callsTo(name), controller));
  const stuck = execute('cat', 'stuck');
  await Promise.all([execute('ann', 'late'), execute('bob', 'late')]);
  storage.run('stranger', () => controller.abort());
  await stuck;
  expect(seen).toEqual(['after in ann', 'after in bob', 'after in cat']);
});

test("a result is handled in its own run's store, and continued in the latest run's", async () => {
  const [{ seen, note }, job] = [witness(), background('job')];
  const turns = [
    calling('job'),
    'Wait',
    note('run', () => ({ text: 'Hi' })),
    note('continuation', () => ({ text: 'Done' })),
  ];
  const { agent } = agentWith(turns, { tools: [job] });
  agent.on('async:tool:complete', note('result'));
  await Promise.all(['ann', 'bob'].map((user) => storage.run(user, () => agent.run('go'))));
  await storage.run('stranger', () => job.finish('done'));
  expect(seen).toEqual(['run in bob', 'result in ann', 'continuation in bob']);
});

test('a paused call runs in the store of whoever resumes it', async () => {
  const { seen, note } = witness();
  const tools = [{ name: 'a', needsApproval: true, execute: note('tool') }];
  const { agent } = agentWith([calling('a'), 'Done'], { tools });
  await storage.run('ann', () => agent.run('go'));
  await storage.run('bob', () => agent.resume({ a: { approved: true } }));
  expect(seen).toEqual(['tool in bob']);
});

test("a scope that a tool opens does not leak into its neighbour's", async () => {
  const { seen, note } = witness();
  const nested = () => storage.run('inner', () => executor.execute([call('plain', 'inner')]));
  const tools = [
    { name: 'nested', execute: nested },
    { name: 'plain', execute: note('tool') },
  ];
  const executor = Executor.create({ tools });
  await storage.run('outer', () => executor.execute(callsTo('nested', 'plain')));
  expect(seen.toSorted()).toEqual(['tool in inner', 'tool in outer']);
});

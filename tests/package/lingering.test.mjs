import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { agentWith, call, calling, drain, never } from './support.mjs';

describe('a script ends by itself', () => {
  test.each([
    ['after a run', '{ execute: () => 1 }', '', 'first'],
    [
      'after a continuation',
      '{ blocking: false, execute: () => new Promise((end) => setTimeout(end, 20)) }',
      '',
      'first second',
    ],
    [
      'but not before a timeout',
      '{ blocking: false, execute: never, timeout: 20 }',
      '',
      'first second',
    ],
    [
      'after a cancel',
      '{ blocking: false, execute: never }',
      'agent.cancelAllAsyncTools()',
      'first',
    ],
    [
      "but not before a timeout that comes after a deferred call's deadline",
      '{ timeout: 100, execute: (_, ctx) => (ctx.context ? never() : ctx.defer()) }',
      "model.requests.length = 0; await agent.run('again', { context: true })",
      'first first',
    ],
    ['after destroy', '{ blocking: false, execute: never }', 'agent.destroy()', 'first'],
    ['while paused', '{ needsApproval: true, execute: never }', '', ''],
    ['with a call deferred', '{ execute: (_, ctx) => ctx.defer() }', 'await agent.idle()', 'first'],
  ])('%s', async (_, tool, then, said) => {
    const script = `
      import { Agent } from 'toolrun';
      import { scriptedModel } from 'toolrun/testing';
      const never = () => new Promise(() => {});
      const model = scriptedModel([{ toolCalls: [{ id: 'id', name: 'a' }] }, 'first', 'second']);
      const agent = Agent.create({ model, tools: [{ name: 'a', ...${tool} }] });
      agent.on('text:delta', ({ text }) => process.stdout.write(text + ' '));
      await agent.run('go');
      ${then}`;
    const args = ['--input-type=module', '--eval', script];
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
      timeout: 50_000,
    });
    expect([stdout.trim(), stderr]).toEqual([said, '']);
  });
});

async function isCollected(reference) {
  for (let round = 0; round < 10; round++) {
    await drain();
    globalThis.gc();
  }
  return reference.deref() === undefined;
}

describe('an agent that nobody holds is collected', () => {
  const job = (execute) => ({ blocking: false, execute });
  const endless = { timeout: Number.POSITIVE_INFINITY };
  const lifelong = new AbortController();

  async function abandon({ tool, options, answer = 'ok', last }) {
    const tools = [{ name: 'a', execute: () => 1, ...tool }];
    const { agent } = agentWith([calling('a'), answer, 'ok'], { tools, ...options });
    // Each of these leads from what the engine holds back to the agent.
    agent.on('tool:result', () => agent);
    agent
      .run('go', { context: agent, signal: tool?.timeout ? undefined : lifelong.signal })
      .catch(() => {});
    await drain();
    last?.(agent);
    return new WeakRef(agent);
  }

  test.each([
    ['after a run', {}],
    ['after a failed run', { answer: new Error('failed') }],
    ['after an abort', { tool: { execute: never }, last: (agent) => agent.abort() }],
    ['after a continuation', { tool: job(drain) }],
    ['after a cancel', { tool: job(never), last: (agent) => agent.cancelAsyncTool('a') }],
    ['after destroy', { tool: job(never), last: (agent) => agent.destroy() }],
    [
      'with a result queued',
      { tool: job(drain), options: { asyncTools: { autoContinue: false } } },
    ],
    ['while paused', { tool: { needsApproval: true } }],
    ['with checkpoints', { options: { onCheckpoint() {} } }],
    ['with a watcher that was never read', { last: (agent) => agent.events() }],
    [
      'with a lock that is never given back',
      { tool: { execute: never, lock: 'k' }, last: (agent) => agent.abort() },
    ],
    ['in a tool that can never end', { tool: { execute: never, ...endless } }],
    ['in a job that can never end', { tool: { ...job(never), ...endless } }],
    ['with a call deferred for ever', { tool: { execute: (_, ctx) => ctx.defer(), ...endless } }],
    [
      'with a call deferred, after destroy',
      { tool: { execute: (_, ctx) => ctx.defer() }, last: (agent) => agent.destroy() },
    ],
  ])('%s', async (_, state) => {
    expect(await isCollected(await abandon(state))).toBe(true);
  });

  test('but not while a job may still end', async () => {
    const reference = await abandon({ tool: job(never) });
    expect(await isCollected(reference)).toBe(false);
    reference.deref().destroy();
  });
});

test('a living agent lets go of outputs and of earlier contexts', async () => {
  const references = [];
  const watched = () => references[references.push(new WeakRef({})) - 1].deref();
  const tools = [
    { name: 'a', execute: watched },
    { name: 'job', execute: watched, blocking: false },
  ];
  const { agent } = agentWith([calling(call('a'), 'job'), 'ok', 'ok', 'ok'], { tools });
  await agent.run('first', { context: watched() });
  await agent.idle();
  await agent.run('second');
  expect(references).toHaveLength(3);
  for (const reference of references) expect(await isCollected(reference)).toBe(true);
  expect(agent.messages.at(-1).content).toBe('ok');
});

test('a living agent lets go of the snapshot that it was made from', async () => {
  const reference = new WeakRef(agentWith([]).agent.snapshot());
  const { agent } = agentWith(['ok'], { snapshot: reference.deref() });
  expect(await isCollected(reference)).toBe(true);
  expect((await agent.run('go')).output_text).toBe('ok');
});

test('a living agent lets go of a stream that has ended', async () => {
  const { agent } = agentWith(['ok']);
  const reference = new WeakRef(agent.stream('go'));
  expect(await isCollected(reference)).toBe(true);
  expect(agent.messages).toHaveLength(2);
});

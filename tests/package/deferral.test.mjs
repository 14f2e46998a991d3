import { Executor } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import {
  advance,
  agentWith,
  call,
  calling,
  callsTo,
  deliveries,
  drain,
  held,
  manual,
  pluck,
  record,
  statuses,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const deferring = (options) => ({
  name: 'job',
  execute: vi.fn((_, ctx) => ctx.defer({ ticket: 7 })),
  ...options,
});

async function deferred(own, options) {
  const tool = deferring(own);
  const executor = Executor.create({ tools: [tool], ...options });
  const results = await executor.execute(callsTo('job'));
  await drain();
  return { executor, results, signal: tool.execute.mock.calls[0][1].signal };
}

test.each([true, false])(
  'with blocking %s, a deferred call runs until it is settled',
  async (blocking) => {
    const { executor, results } = await deferred({ blocking });
    expect(statuses(results)).toEqual(['running']);
    expect(executor.getPendingAsyncTools()).toMatchObject([
      { status: 'running', data: { ticket: 7 } },
    ]);
    const settled = ['job', 'job', 'unknown'].map((id, n) =>
      executor.settle(id, { result: { n } }),
    );
    expect(await Promise.all(settled)).toEqual([true, false, false]);
    expect(executor.takeAsyncResults().results).toMatchObject([{ content: '{"n":0}' }]);
    expect(await executor.settle('job', { result: 'again' })).toBe(false);
    expect([executor.takeAsyncResults(), vi.getTimerCount()]).toEqual([undefined, 0]);
  },
);

test.each([
  [{ result: 'secret' }, { ok: true, result: 'secret' }, 'redacted'],
  [{ error: 'secret' }, { ok: false, error: 'secret' }, 'Error: redacted'],
])('settling with %j goes through the after-hook, once', async (outcome, heard, content) => {
  const onAfterToolCall = vi.fn(() => ({ result: 'redacted' }));
  const { executor } = await deferred({}, { hooks: { onAfterToolCall } });
  await executor.settle('job', outcome);
  expect(onAfterToolCall.mock.calls).toMatchObject([[heard]]);
  expect(executor.takeAsyncResults().results).toMatchObject([{ content }]);
});

test.each([
  ['a cancel', (executor) => executor.cancelAsyncTool('job'), 'cancelled'],
  ['its deadline', () => advance(300_000), 'timeout'],
])('%s ends a deferred call', async (_, end, status) => {
  const { executor, signal } = await deferred();
  await end(executor);
  expect(await executor.settle('job', { result: 'late' })).toBe(false);
  expect(statuses(executor.takeAsyncResults().results)).toEqual([status]);
  expect(signal.aborted).toBe(true);
});

test('an outcome that comes before the tool has deferred is not lost', async () => {
  const job = manual('job');
  const executor = Executor.create({ tools: [job] });
  const batch = executor.execute(callsTo('job'));
  await drain();
  const settled = executor.settle('job', { result: 'quick worker' });
  expect(await executor.settle('job', { result: 'repeat' })).toBe(false);
  await job.finish(job.runs[0].ctx.defer());
  const results = [...(await batch), ...(executor.takeAsyncResults()?.results ?? [])];
  expect([await settled, results.at(-1).content]).toEqual([true, 'quick worker']);
});

test('settle waits for the after-hook, and one that throws tells onError', async () => {
  const [hooks, failure] = [{ onAfterToolCall: held(), onError: vi.fn() }, new Error('hook')];
  const { executor } = await deferred({}, { hooks });
  const settled = track(executor.settle('job', { result: 'secret' }));
  await drain();
  expect(settled.state).toBe('pending');
  hooks.onAfterToolCall.calls[0].reject(failure);
  await drain();
  expect([settled.value, statuses(executor.takeAsyncResults().results)]).toEqual([
    true,
    ['withheld'],
  ]);
  expect(hooks.onError.mock.calls).toMatchObject([[failure, { toolCallId: 'job' }]]);
});

test('an abort ends the wait of settle, whose outcome still beats a repeat', async () => {
  const [onAfterToolCall, controller] = [held(), new AbortController()];
  const { executor } = await deferred({}, { hooks: { onAfterToolCall } });
  const settled = track(executor.settle('job', { result: 'first' }, controller));
  controller.abort();
  const repeat = track(executor.settle('job', { result: 'repeat' }));
  await drain();
  expect([settled.state, repeat.value]).toEqual(['rejected', false]);
  onAfterToolCall.calls[0].resolve();
  await drain();
  expect(executor.takeAsyncResults().results).toMatchObject([{ content: 'first' }]);
});

test("a deferred call has the background's timeout, from its tool's start", async () => {
  const job = manual('job');
  const executor = Executor.create({
    tools: [job],
    timeout: 50,
    asyncTools: { asyncTimeout: 100 },
  });
  executor.execute(callsTo('job'));
  await advance(30);
  await job.finish(job.runs[0].ctx.defer());
  await advance(69);
  expect(executor.hasPendingAsyncTools()).toBe(true);
  await advance(1);
  expect(executor.takeAsyncResults().results).toMatchObject([{ status: 'timeout', duration: 100 }]);
});

test('destroy leaves a deferred call alone', async () => {
  const tool = deferring();
  const { agent } = agentWith([calling('job'), 'Wait'], { tools: [tool] });
  await agent.run('go');
  agent.destroy();
  await drain();
  expect([tool.execute.mock.calls[0][1].signal.aborted, vi.getTimerCount()]).toEqual([false, 0]);
  const restored = agentWith([], { tools: [tool], snapshot: agent.snapshot() }).agent;
  expect(statuses(restored.getPendingAsyncTools())).toEqual(['running']);
});

test('idle() does not wait for a deferred call, nor settle for the model', async () => {
  const slow = held();
  const { agent } = agentWith([calling('job'), 'Wait', slow], { tools: [deferring()] });
  await agent.run('go');
  expect((await agent.idle()).output_text).toBe('Wait');
  await agent.settle('job', { result: 'RESULT' });
  const idle = track(agent.idle());
  await advance(500);
  slow.calls[0].resolve({ text: 'Done' });
  await drain();
  expect(idle.value.output_text).toBe('Done');
  expect(deliveries(agent.messages)).toEqual([expect.stringContaining('RESULT')]);
});

test('a deferred call keeps its deadline across a restore', async () => {
  const tools = [deferring({ timeout: 1000 })];
  const { agent } = agentWith([calling('job'), 'Wait'], { tools });
  await agent.run('go');
  await advance(300);
  const snapshot = JSON.stringify(agent.snapshot());
  agent.destroy();
  await advance(300);
  const restored = agentWith(['Hello', 'Sorry'], { tools, snapshot }).agent;
  await restored.run('hi');
  await advance(399);
  expect(pluck(restored.getPendingAsyncTools(), 'data')).toEqual([{ ticket: 7 }]);
  await advance(1);
  expect(deliveries(restored.messages)).toEqual([expect.stringContaining('timed out')]);
});

test('a deferred call keeps its lock until it ends', async () => {
  const tool = deferring({ lock: 'k', blocking: false });
  const executor = Executor.create({ tools: [tool] });
  await executor.execute([call('job', 'first'), call('job', 'second')]);
  await drain();
  expect(tool.execute).toHaveBeenCalledOnce();
  await executor.settle('first', { result: 'done' });
  await drain();
  expect(tool.execute).toHaveBeenCalledTimes(2);
});

test('a deferred call still holds its lock after a restore', async () => {
  const tools = [deferring({ lock: 'k', blocking: false })];
  const { agent } = agentWith([calling('job'), 'Wait'], { tools });
  await agent.run('go');
  await agent.idle();
  const snapshot = agent.snapshot();
  const restored = agentWith([calling('job'), 'Wait', 'Done'], { tools, snapshot }).agent;
  await restored.run('again');
  await drain();
  expect(tools[0].execute).toHaveBeenCalledOnce();
  await restored.settle('job', { result: 'done' });
  await drain();
  expect(tools[0].execute).toHaveBeenCalledTimes(2);
});

describe('after a restore', () => {
  /** An agent that has deferred the calls a and b, and a way to restore it as it is by then. */
  async function deferredTwice(turns, options) {
    const all = { tools: [deferring()], ...options };
    const { agent } = agentWith(
      [calling(call('job', 'a'), call('job', 'b')), 'Wait', ...turns],
      all,
    );
    const starts = record(agent, 'execution:start');
    await agent.run('go', { context: 'first' });
    const restore = () =>
      agentWith(['Done'], { ...all, snapshot: JSON.stringify(agent.snapshot()) });
    return { agent, restore, executionId: starts[0].executionId };
  }

  test('settle gives the call its context, which a live call keeps from its run', async () => {
    const onAfterToolCall = vi.fn();
    const { agent, restore } = await deferredTwice([], { hooks: { onAfterToolCall } });
    for (const each of [restore().agent, agent])
      await each.settle('a', { result: 1 }, { context: 'second' });
    expect(pluck(onAfterToolCall.mock.calls.flat(), 'context')).toEqual(['second', 'first']);
  });

  test('settle beats a deadline that has passed, and starts those of the other calls', async () => {
    const lost = await deferredTwice([], { asyncTools: { autoContinue: false } });
    lost.agent.destroy();
    const { agent } = lost.restore();
    await advance(300_000);
    await agent.settle('a', { result: 'RESULT' });
    expect(statuses(agent.getPendingAsyncTools()).toSorted()).toEqual(['completed', 'timeout']);
  });

  test('settle starts a continuation', async () => {
    const { agent, requests } = (await deferredTwice([])).restore();
    await agent.settle('a', { result: 'RESULT' });
    await advance(500);
    expect(deliveries(requests[0].messages)).toEqual([expect.stringContaining('RESULT')]);
  });

  test('a cancel ends the call, under the id of the run that started it', async () => {
    const { restore, executionId } = await deferredTwice([]);
    const { agent } = restore();
    const events = record(agent, 'async:tool:cancelled');
    agent.cancelAsyncTool('a');
    await drain();
    expect(events).toMatchObject([{ toolCallId: 'a', executionId }]);
  });

  test.each([
    ['was due', (agent) => agent.settle('a', { result: 1 }), 1],
    ['was only a cancel', (agent) => agent.cancelAsyncTool('a'), 0],
  ])(
    'a repeated settle goes on as the lost process would with a result that %s',
    async (_, end, calls) => {
      const { agent, restore } = await deferredTwice(['Done']);
      await end(agent);
      const restored = restore();
      expect(await restored.agent.settle('a', { result: 1 })).toBe(false);
      await advance(500);
      expect(restored.requests).toHaveLength(calls);
    },
  );

  test('continuations still count towards their limit, which is announced once', async () => {
    const first = await deferredTwice(['One'], { asyncTools: { maxContinuations: 1 } });
    await first.agent.settle('a', { result: 1 });
    await advance(500);
    const { agent, requests } = first.restore();
    const limits = record(agent, 'async:continuation:limit');
    for (let repeat = 0; repeat < 2; repeat++) {
      await agent.settle('b', { result: 2 });
      await advance(500);
    }
    expect([requests.length, limits.length]).toEqual([0, 1]);
  });

  test('a call without a deadline still has none', async () => {
    const asyncTools = { asyncTimeout: Number.POSITIVE_INFINITY };
    const { agent } = (await deferredTwice([], { asyncTools })).restore();
    await agent.run('hi');
    await advance(2 ** 33);
    expect(statuses(agent.getPendingAsyncTools())).toEqual(['running', 'running']);
  });

  test("a call's id stays taken though the history has been replaced, as it does before", async () => {
    const { agent } = await deferredTwice([calling(call('job', 'a')), 'Wait']);
    agent.setMessages([]);
    const options = { tools: [deferring()], snapshot: agent.snapshot() };
    for (const each of [agent, agentWith([calling(call('job', 'a')), 'Wait'], options).agent]) {
      await each.run('again');
      expect(new Set(pluck(each.getPendingAsyncTools(), 'toolCallId')).size).toBe(3);
    }
  });
});

test("changing the pending list changes no call's data", async () => {
  const tools = [{ name: 'job', execute: (_, { defer }) => defer({ ticket: 1 }) }];
  const executor = Executor.create({ tools });
  await executor.execute([call('job')]);
  executor.getPendingAsyncTools()[0].data.ticket = 2;
  expect(executor.getPendingAsyncTools()[0].data).toEqual({ ticket: 1 });
});

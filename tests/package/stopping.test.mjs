import { getEventListeners } from 'node:events';
import { Executor } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  advance,
  background,
  call,
  callsTo,
  drain,
  instant,
  manual,
  never,
  pluck,
  statuses,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

describe('a timeout', () => {
  test.each([
    ['the default', {}, {}, 300_000],
    ["the executor's", { timeout: 70 }, {}, 70],
    ["the tool's", { timeout: 70 }, { timeout: 90 }, 90],
    ['one too long for setTimeout', {}, { timeout: 2 ** 32 }, 2 ** 32],
  ])('of %s settles the call and fires its signal', async (_, options, own, limit) => {
    const stuck = manual('stuck', own);
    const batch = track(Executor.create({ tools: [stuck], ...options }).execute(callsTo('stuck')));
    await advance(limit - 1);
    expect(batch.state).toBe('pending');
    await advance(1);
    const content = expect.stringMatching(new RegExp(`${limit}.*may have taken effect`));
    expect(batch.value).toMatchObject([{ status: 'timeout', content }]);
    expect(stuck.runs[0].ctx.signal.reason.name).toBe('TimeoutError');
    expect(vi.getTimerCount()).toBe(0);
  });

  test('of Infinity never comes', async () => {
    const slow = manual('slow', { timeout: Number.POSITIVE_INFINITY });
    const batch = Executor.create({ tools: [slow], timeout: 5 }).execute(callsTo('slow'));
    await advance(2 ** 33);
    await slow.finish('done');
    expect(statuses(await batch)).toEqual(['success']);
  });

  test("runs from the tool's own start, frees the slot, and drops a late value", async () => {
    const [slow, onResult] = [manual('slow'), vi.fn()];
    const executor = Executor.create({ tools: [slow], timeout: 100, concurrency: 1, onResult });
    const batch = executor.execute([call('slow', '1'), call('slow', '2')]);
    await advance(199);
    await slow.finish('late', 0);
    await slow.finish('in time', 1);
    expect(await batch).toMatchObject([{ status: 'timeout' }, { content: 'in time' }]);
    expect(onResult).toHaveBeenCalledTimes(2);
  });

  test('is still a timeout when the tool rejects on its signal', async () => {
    const execute = (_, { signal }) =>
      new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    const batch = Executor.create({ tools: [{ name: 'a', execute, timeout: 5 }] }).execute(
      callsTo('a'),
    );
    await advance(5);
    expect(statuses(await batch)).toEqual(['timeout']);
  });

  test('leaves no timer and fires no signal once the tool has returned', async () => {
    const quick = manual('quick');
    const batch = Executor.create({ tools: [quick] }).execute(callsTo('quick'));
    await quick.finish('done');
    await batch;
    expect(vi.getTimerCount()).toBe(0);
    expect(quick.runs[0].ctx.signal.aborted).toBe(false);
  });

  test('frees the slot while the after-hook is still at work', async () => {
    const [slow, hooks] = [manual('slow'), { onAfterToolCall: never }];
    const executor = Executor.create({ tools: [slow], timeout: 100, concurrency: 1, hooks });
    executor.execute([call('slow', '1'), call('slow', '2')]);
    await advance(100);
    expect(slow.runs).toHaveLength(2);
  });

  test("never gives a late value to a later batch's call", async () => {
    const slow = manual('slow');
    const executor = Executor.create({ tools: [slow], timeout: 100 });
    const calls = callsTo(...Array(20).fill('slow'));
    executor.execute(calls);
    await advance(100);
    for (const run of slow.runs) run.resolve('late');
    await drain();
    const later = executor.execute([...calls, ...calls]);
    await drain();
    for (const run of slow.runs) run.resolve('own');
    expect(new Set(pluck(await later, 'content'))).toEqual(new Set(['own']));
  });
});

describe('an abort', () => {
  test('resolves with what finished, what was cut short and what never ran', async () => {
    const [stuck, last, onResult] = [manual('stuck'), instant('last'), vi.fn()];
    const executor = Executor.create({ tools: [instant('a'), stuck, last], concurrency: 1 });
    const controller = new AbortController();
    const { signal } = controller;
    const batch = executor.execute(callsTo('a', 'stuck', 'last'), { signal, onResult });
    await drain();
    controller.abort(new Error('stop'));
    expect(await batch).toMatchObject([
      { status: 'success', content: 'a done' },
      { status: 'cancelled', content: expect.stringContaining('may have taken effect') },
      { status: 'skipped', content: expect.stringContaining('did not run') },
    ]);
    expect(stuck.runs[0].ctx.signal.reason).toBe(signal.reason);
    await stuck.fail(new Error('late'));
    expect(last.execute).not.toHaveBeenCalled();
    expect(onResult).toHaveBeenCalledTimes(3);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('that came first runs nothing', async () => {
    const tools = [instant('a'), instant('job', 1, { blocking: false })];
    const signal = AbortSignal.abort();
    const results = await Executor.create({ tools }).execute(callsTo('a', 'job'), { signal });
    expect(statuses(results)).toEqual(['skipped', 'skipped']);
    for (const { execute } of tools) expect(execute).not.toHaveBeenCalled();
  });

  test.each([
    ['a schema', { parameters: z.object({}).refine(never) }, {}, 'skipped'],
    ['onBeforeToolCall', {}, { hooks: { onBeforeToolCall: never } }, 'skipped'],
    ['needsApproval', { needsApproval: never }, { hooks: { onApproval() {} } }, 'skipped'],
    ['onApproval', { needsApproval: true }, { hooks: { onApproval: never } }, 'skipped'],
    ['the host', { execute: undefined }, { onToolExecute: never }, 'cancelled'],
    ['onAfterToolCall', {}, { hooks: { onAfterToolCall: never } }, 'withheld'],
    ['toModelOutput', { toModelOutput: never }, {}, 'withheld'],
    ['onResult', {}, { onResult: never }, 'success'],
  ])('ends the wait for %s', async (_, own, options, status) => {
    const executor = Executor.create({ tools: [instant('a', 'out', own)], ...options });
    const controller = new AbortController();
    const batch = track(executor.execute(callsTo('a'), { signal: controller.signal }));
    await drain();
    expect(batch.state).toBe('pending');
    controller.abort();
    await drain();
    expect(batch.value).toMatchObject([{ status }]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("leaves the executor's other batches alone", async () => {
    const slow = manual('slow');
    const executor = Executor.create({ tools: [slow] });
    const controller = new AbortController();
    const stopped = executor.execute(callsTo('slow'), { signal: controller.signal });
    const other = executor.execute(callsTo('slow'));
    await drain();
    controller.abort();
    await slow.finish('done');
    expect(statuses([...(await stopped), ...(await other)])).toEqual(['cancelled', 'success']);
  });

  test('after the batch has ended reaches nothing', async () => {
    const job = background('job');
    const executor = Executor.create({ tools: [job] });
    const controller = new AbortController();
    await executor.execute(callsTo('job'), { signal: controller.signal });
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
    controller.abort();
    await job.finish('done');
    expect(executor.takeAsyncResults().results).toMatchObject([{ content: 'done' }]);
  });

  test('from a tool:start listener still keeps the tool from running', async () => {
    const [tool, controller] = [instant('a'), new AbortController()];
    const executor = Executor.create({ tools: [tool] });
    executor.on('tool:start', () => controller.abort());
    expect(statuses(await executor.execute(callsTo('a'), controller))).toEqual(['skipped']);
    expect(tool.execute).not.toHaveBeenCalled();
  });
});

test.each([
  ['an abort', true, (_, controller) => controller.abort()],
  ['a cancel', false, (executor) => executor.cancelAsyncTool('a')],
])(
  '%s as the tool returns either fires its signal or keeps its result',
  async (_, blocking, stop) => {
    const seen = new Set();
    for (let ticks = 0; ticks < 6; ticks++) {
      const [tool, controller] = [manual('a', { blocking }), new AbortController()];
      const executor = Executor.create({ tools: [tool] });
      const batch = executor.execute(callsTo('a'), controller);
      await drain();
      tool.runs[0].resolve('done');
      for (let tick = 0; tick < ticks; tick++) await null;
      stop(executor, controller);
      await drain();
      const [{ status }] = executor.takeAsyncResults()?.results ?? (await batch);
      seen.add(`${status}, signalled: ${tool.runs[0].ctx.signal.aborted}`);
    }
    expect([...seen]).toEqual(['cancelled, signalled: true', 'success, signalled: false']);
  },
);

test('destroy stops all work, clears its timers and refuses more', async () => {
  const [stuck, job] = [manual('stuck'), background('job')];
  const executor = Executor.create({ tools: [stuck, job] });
  const batch = executor.execute(callsTo('stuck', 'job'));
  await drain();
  executor[Symbol.dispose]();
  expect(statuses(await batch)).toEqual(['cancelled', 'running']);
  expect([stuck, job].map(({ runs }) => runs[0].ctx.signal.aborted)).toEqual([true, true]);
  expect(vi.getTimerCount()).toBe(0);
  await expect(executor.execute(callsTo('stuck'))).rejects.toThrow(/destroyed/);
  executor.destroy();
});

test('timeouts work when only the timers are faked', async () => {
  vi.useRealTimers();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const batch = track(Executor.create({ tools: [manual('a')] }).execute(callsTo('a')));
  await advance(300_000);
  expect(statuses(batch.value)).toEqual(['timeout']);
});

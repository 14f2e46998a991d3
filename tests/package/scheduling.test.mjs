import { Executor } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import {
  advance,
  background,
  call,
  callsTo,
  drain,
  held,
  instant,
  manual,
  never,
  pluck,
  record,
  resultOf,
  statuses,
  throwing,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const started = ({ runs }) => runs.map(({ ctx }) => ctx.toolCallId).join('');
const each = (name, ids) => [...ids].map((id) => call(name, id));

describe('slots', () => {
  test.each([true, false])('are unlimited by default, with blocking %s', async (blocking) => {
    const work = manual('work', { blocking });
    Executor.create({ tools: [work] }).execute(each('work', 'x'.repeat(500)));
    await drain();
    expect(work.runs).toHaveLength(500);
  });

  test('span batches, and go to calls in order', async () => {
    const work = manual('work');
    const executor = Executor.create({ tools: [work], concurrency: 2 });
    executor.execute(each('work', 'abc'));
    executor.execute(each('work', 'd'));
    await drain();
    expect(started(work)).toBe('ab');
    await work.fail(new Error('no'));
    expect(started(work)).toBe('abc');
    await work.finish();
    expect(started(work)).toBe('abcd');
  });

  test('of background calls are apart, and delay no placeholder', async () => {
    const job = background('job');
    const asyncTools = { concurrency: 1 };
    const executor = Executor.create({ tools: [job, instant('a')], concurrency: 1, asyncTools });
    const results = await executor.execute([...each('job', 'xy'), call('a')]);
    expect(statuses(results)).toEqual(['running', 'running', 'success']);
    expect(started(job)).toBe('x');
    await job.finish();
    expect(started(job)).toBe('xy');
  });

  test('go to a waiting call before one that comes just as they are freed', async () => {
    const work = manual('work');
    const executor = Executor.create({ tools: [work], concurrency: 1 });
    const onResult = () => void executor.execute(each('work', 'c'));
    executor.execute(each('work', 'ab'), { onResult });
    await work.finish();
    expect(started(work)).toBe('ab');
  });
});

describe('locks', () => {
  const locking = (options) => manual('edit', { lock: ({ keys }) => keys, ...options });
  const edit = (id, keys) => call('edit', id, { keys });

  test('run calls that share a key in call order, across batches', async () => {
    const tool = locking();
    const executor = Executor.create({ tools: [tool] });
    executor.execute([edit('a', 'x'), edit('b', 'x'), edit('c', 'y'), edit('d')]);
    executor.execute([edit('e', 'x')]);
    await drain();
    expect(started(tool)).toBe('acd');
    await tool.fail(new Error('no'), 0);
    expect(started(tool)).toBe('acdb');
    await tool.finish();
    expect(started(tool)).toBe('acdbe');
  });

  test('with several keys neither deadlock nor let a later call pass', async () => {
    const tool = locking();
    const calls = [
      edit('a', ['x', 'x']),
      edit('b', ['x', 'y']),
      edit('c', ['y', 'x']),
      edit('d', 'y'),
    ];
    Executor.create({ tools: [tool], concurrency: 2 }).execute(calls);
    for (const expected of ['a', 'ab', 'abc', 'abcd']) {
      await drain();
      expect(started(tool)).toBe(expected);
      await tool.finish();
    }
  });

  test('keep call order when an earlier call is slow to clear its hook', async () => {
    const [tool, onBeforeToolCall] = [locking(), held()];
    const executor = Executor.create({ tools: [tool], hooks: { onBeforeToolCall } });
    executor.execute([edit('a', 'x'), edit('b', 'x')]);
    await drain();
    onBeforeToolCall.calls[1].resolve();
    await drain();
    onBeforeToolCall.calls[0].resolve();
    await drain();
    expect(started(tool)).toBe('a');
  });

  test('go by the arguments that a hook or an approver gave', async () => {
    const tool = locking({ needsApproval: true });
    const onApproval = () => ({ approved: true, args: { keys: 'same' } });
    Executor.create({ tools: [tool], hooks: { onApproval } }).execute([
      edit('a', 'x'),
      edit('b', 'y'),
    ]);
    await drain();
    expect(started(tool)).toHaveLength(1);
  });

  test('cost a waiting call no slot and none of its time', async () => {
    const tool = locking({ timeout: 100 });
    const executor = Executor.create({ tools: [tool], concurrency: 2 });
    const batch = executor.execute([edit('a', 'x'), edit('b', 'x'), edit('c', 'x'), edit('d')]);
    await advance(90);
    expect(started(tool)).toBe('ad');
    for (const index of [0, 2, 3]) {
      await tool.finish('ok', index);
      await advance(90);
    }
    expect(statuses(await batch)).toEqual(['success', 'success', 'success', 'timeout']);
  });

  test('are shared by blocking and background calls', async () => {
    const [job, write] = [background('job', { lock: 'k' }), instant('write', 1, { lock: ['k'] })];
    Executor.create({ tools: [job, write] }).execute(callsTo('job', 'write'));
    await drain();
    expect(write.execute).not.toHaveBeenCalled();
    await job.finish();
    expect(write.execute).toHaveBeenCalledOnce();
  });

  test('stay with a tool that outlives its timeout, and a call behind it gives up', async () => {
    const tool = locking({ timeout: 100 });
    const executor = Executor.create({ tools: [tool] });
    const batch = track(executor.execute([edit('a', 'x'), edit('b', 'x')]));
    await advance(199);
    expect(batch.state).toBe('pending');
    await advance(1);
    expect(statuses(batch.value)).toEqual(['timeout', 'skipped']);
    expect(batch.value[1].content).toContain('did not run');
    executor.execute([edit('c', 'x')]);
    await advance(50);
    expect(started(tool)).toBe('a');
    await tool.finish('at last');
    expect(started(tool)).toBe('ac');
  });

  test('give a waiting call its whole timeout again behind each tool that outlives its own', async () => {
    const tool = locking({ timeout: 100 });
    Executor.create({ tools: [tool] }).execute([...'abc'].map((id) => edit(id, 'x')));
    await advance(150);
    await tool.finish('late');
    await advance(199);
    await tool.finish('late');
    expect(started(tool)).toBe('abc');
  });

  test('hold up no call whose lock gives no key', async () => {
    const tool = locking();
    const onBeforeToolCall = ({ toolCallId }) => toolCallId === 'a' && never();
    const executor = Executor.create({ tools: [tool], hooks: { onBeforeToolCall } });
    executor.execute([edit('a', 'x'), edit('b'), edit('c')]);
    await drain();
    expect(started(tool)).toBe('bc');
  });
});

describe('retry', () => {
  const retry = { attempts: 3, delayMs: 100 };

  test('doubles its delay, keeps its key, and gives one result', async () => {
    const flaky = manual('flaky', { retry: { ...retry, attempts: 4 } });
    const onAfterToolCall = vi.fn();
    const executor = Executor.create({ tools: [flaky], hooks: { onAfterToolCall } });
    const batch = executor.execute(callsTo('flaky'));
    for (const [attempts, delay] of [
      [1, 100],
      [2, 200],
      [3, 400],
    ]) {
      await flaky.fail(new Error('early'));
      await advance(delay - 1);
      expect(flaky.runs).toHaveLength(attempts);
      await advance(1);
    }
    await flaky.fail(new Error('last'));
    expect(await batch).toMatchObject([{ content: 'Error: last' }]);
    expect(new Set(flaky.runs.map(({ ctx }) => ctx.idempotencyKey)).size).toBe(1);
    expect(onAfterToolCall).toHaveBeenCalledOnce();
  });

  test('gives each attempt the whole timeout, and never follows one', async () => {
    const flaky = manual('flaky', { retry, timeout: 50 });
    const batch = track(Executor.create({ tools: [flaky] }).execute(callsTo('flaky')));
    await advance(49);
    await flaky.fail(new Error('early'));
    await advance(149);
    expect(batch.state).toBe('pending');
    await advance(1000);
    expect(statuses(batch.value)).toEqual(['timeout']);
    expect(flaky.runs).toHaveLength(2);
  });

  test('gives each attempt the arguments that were sent', async () => {
    const seen = [];
    const execute = ({ items }) => throwing(seen.push(items.splice(0)))();
    const executor = Executor.create({
      tools: [{ name: 'send', execute, retry: { attempts: 2 } }],
    });
    executor.execute([call('send', 'id', '{"items":[1]}')]);
    await advance(60_000);
    expect(seen).toEqual([[1], [1]]);
  });

  test('stops at an abort during its delay', async () => {
    const [flaky, controller] = [manual('flaky', { retry }), new AbortController()];
    const batch = Executor.create({ tools: [flaky] }).execute(callsTo('flaky'), controller);
    await flaky.fail(new Error('early'));
    controller.abort();
    expect(statuses(await batch)).not.toEqual(['skipped']);
    expect(vi.getTimerCount()).toBe(0);
    expect(flaky.runs).toHaveLength(1);
  });

  test.each([true, false])(
    'with blocking %s keeps its lock, and ends at a success',
    async (blocking) => {
      const flaky = manual('flaky', { retry, lock: 'k', blocking });
      Executor.create({ tools: [flaky] }).execute(each('flaky', 'xy'));
      await flaky.fail(new Error('early'));
      await advance(100);
      expect(started(flaky)).toBe('xx');
      await flaky.finish('done');
      await advance(1000);
      expect(started(flaky)).toBe('xxy');
    },
  );
});

describe('backgroundAfterMs', () => {
  test('gives a quick result as a blocking call does', async () => {
    const tool = manual('a', { backgroundAfterMs: 100 });
    const executor = Executor.create({ tools: [tool] });
    const batch = executor.execute(callsTo('a'));
    await advance(99);
    await tool.finish('quick');
    expect(await batch).toMatchObject([{ content: 'quick' }]);
    expect(executor.takeAsyncResults()).toBeUndefined();
  });

  test('frees the slot of a slow call, which goes on under the background timeout', async () => {
    const tool = manual('a', { backgroundAfterMs: 100 });
    const options = { concurrency: 1, timeout: 150, asyncTools: { asyncTimeout: 1000 } };
    const executor = Executor.create({ tools: [tool], ...options });
    const batch = executor.execute(each('a', 'xy'));
    await advance(200);
    expect(statuses(await batch)).toEqual(['running', 'running']);
    await advance(700);
    await tool.finish('slow', 0);
    await advance(400);
    expect(statuses(executor.takeAsyncResults().results)).toEqual(['success', 'timeout']);
    expect(started(tool)).toBe('xy');
  });

  test.each([
    [0, 'running'],
    [50, 'running'],
    [51, 'timeout'],
  ])('of %i, under a timeout of 50, gives %s', async (backgroundAfterMs, status) => {
    const batch = track(resultOf({ execute: never, backgroundAfterMs }, {}, { timeout: 50 }));
    await advance(50);
    expect(batch.value.status).toBe(status);
  });

  test('counts from the first attempt, as startTime does', async () => {
    const tool = manual('a', { backgroundAfterMs: 100, retry: { attempts: 2, delayMs: 10 } });
    const [executor, startTime] = [Executor.create({ tools: [tool] }), Date.now()];
    executor.execute(callsTo('a'));
    await advance(50);
    await tool.fail(new Error('early'));
    await advance(50);
    expect(executor.getPendingAsyncTools()).toMatchObject([{ status: 'running', startTime }]);
  });

  test('takes a background slot', async () => {
    const [tool, job] = [manual('a', { backgroundAfterMs: 100 }), background('job')];
    const executor = Executor.create({ tools: [tool, job], asyncTools: { concurrency: 1 } });
    executor.execute(callsTo('a'));
    await advance(100);
    await executor.execute(each('job', 'x'));
    expect(started(job)).toBe('');
    await tool.finish();
    expect(started(job)).toBe('x');
  });

  test('frees no lock', async () => {
    const tool = manual('a', { backgroundAfterMs: 100, lock: 'k' });
    Executor.create({ tools: [tool] }).execute(each('a', 'xy'));
    await advance(100);
    expect(started(tool)).toBe('x');
  });
});

test.each(['finish', 'fail'])('progress is an event until the tool comes to %s', async (end) => {
  const tool = manual('a');
  const executor = Executor.create({ tools: [tool] });
  const events = record(executor, 'tool:progress');
  executor.execute(callsTo('a'));
  await drain();
  tool.runs[0].ctx.progress(50);
  await tool[end]();
  tool.runs[0].ctx.progress(100);
  expect(pluck(events, 'data')).toEqual([50]);
});

test('endless retries with no delay still give way to a timer', async () => {
  const controller = new AbortController();
  setTimeout(() => controller.abort());
  let attempts = 0;
  const execute = () => (++attempts < 1000 ? Promise.reject(new Error('again')) : 'never stopped');
  const tools = [{ name: 'a', execute, retry: { attempts: Number.POSITIVE_INFINITY } }];
  const batch = track(Executor.create({ tools }).execute([call('a')], controller));
  await advance(0);
  expect(statuses(batch.value)).toEqual(['error']);
});

test('a synchronous host handler has a duration', async () => {
  const onToolExecute = ({ resolve }) => {
    vi.advanceTimersByTime(100);
    resolve([{ toolCallId: 'a', status: 'success', content: 'done' }]);
  };
  const executor = Executor.create({ tools: [{ name: 'a' }], onToolExecute });
  expect(pluck(await executor.execute([call('a')]), 'duration')).toEqual([100]);
});

import { Executor } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  advance,
  agentWith,
  call,
  calling,
  callsTo,
  drain,
  gate,
  held,
  instant,
  pluck,
  statuses,
  throwing,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const failure = new Error('host failed');
const ok = (toolCallId, content = `${toolCallId} done`) => ({
  toolCallId,
  status: 'success',
  content,
});

async function handedOver(options = {}, calls = callsTo('a', 'b'), runOptions = {}) {
  const [requests, onResult, onError] = [[], options.onResult ?? vi.fn(), vi.fn()];
  const executor = Executor.create({
    tools: [{ name: 'a' }, { name: 'b' }],
    onToolExecute: (request) => void requests.push(request),
    ...options,
    hooks: { onError, ...options.hooks },
    onResult,
  });
  const batch = track(executor.execute(calls, runOptions));
  await drain();
  const emitted = () => onResult.mock.calls.map(([{ content }]) => content);
  return { executor, batch, requests, request: requests[0], emitted, onError };
}

describe('a request', () => {
  test('holds the prepared blocking calls, under unique ids', async () => {
    const tools = [
      { name: 'a', parameters: z.object({ n: z.number() }), lock: 'k' },
      instant('own'),
    ];
    const calls = [call('a', 'x', '{"n":"1"}'), call('own'), call('a', 'x', { n: 2 }), call('a')];
    const { batch, requests, request } = await handedOver({ tools, concurrency: 1 }, calls, {
      context: 7,
    });
    expect(requests).toMatchObject([
      { context: 7, toolCalls: [{ args: { n: 1 } }, { args: { n: 2 } }] },
    ]);
    request.resolve(request.toolCalls.map(({ id, args }) => ok(id, `n=${args.n}`)).reverse());
    await drain();
    expect(batch.value).toMatchObject([
      { toolCallId: 'x', content: 'n=1' },
      { content: 'own done' },
      { toolCallId: 'x', content: 'n=2' },
      { status: 'error' },
    ]);
  });

  test('is apart for each background call', async () => {
    const tools = [{ name: 'a' }, { name: 'job', blocking: false }];
    const calls = callsTo(call('job', 'x'), 'a', call('job', 'y'));
    const { executor, requests } = await handedOver({ tools }, calls);
    const ids = requests.map(({ toolCalls }) => pluck(toolCalls, 'id').join());
    expect(ids.toSorted()).toEqual(['a', 'x', 'y']);
    requests[ids.indexOf('y')].resolve([ok('y')]);
    await drain();
    expect(executor.takeAsyncResults().results).toMatchObject([{ content: 'y done' }]);
  });

  test.each([
    ['onBeforeToolCall', { hooks: { onBeforeToolCall() {} } }],
    ['onAfterToolCall', { hooks: { onAfterToolCall() {} } }],
    ['onApproval', { hooks: { onApproval() {} } }],
  ])('has no onResult under %s', async (_, options) => {
    expect((await handedOver(options)).request.onResult).toBeUndefined();
  });

  test('has no onResult in an agent that may pause', async () => {
    const onToolExecute = vi.fn(({ resolve }) => resolve([ok('a')]));
    const tools = [{ name: 'a' }, { name: 'b', needsApproval: true }];
    await agentWith([calling('a'), 'ok'], { tools, onToolExecute }).agent.run('go');
    expect(onToolExecute.mock.calls[0][0].onResult).toBeUndefined();
  });

  test('does not wait for a call that needs approval', async () => {
    const tools = [{ name: 'a', needsApproval: true }, { name: 'b' }];
    const { requests } = await handedOver({ tools, hooks: { onApproval: () => gate().promise } });
    expect(requests).toMatchObject([{ toolCalls: [{ id: 'b' }] }]);
  });

  test("has a signal that fires with the caller's", async () => {
    const controller = new AbortController();
    const { batch, request } = await handedOver({}, undefined, controller);
    request.onResult(ok('a'));
    controller.abort();
    await drain();
    expect(request.signal.reason).toBe(controller.signal.reason);
    expect(statuses(batch.value)).toEqual(['success', 'cancelled']);
  });

  test('waits for a call that is slow to prepare', async () => {
    const cleared = gate();
    const onBeforeToolCall = ({ toolName }) => toolName === 'a' && cleared.promise;
    const { requests } = await handedOver({ hooks: { onBeforeToolCall } });
    cleared.resolve();
    await drain();
    expect(requests).toMatchObject([{ toolCalls: [{ id: 'a' }, { id: 'b' }] }]);
  });

  test('waits for an approved call that is still being saved', async () => {
    const [approval, onCheckpoint, onToolExecute] = [gate(), held(), vi.fn()];
    const tools = [{ name: 'a', needsApproval: true }, { name: 'b' }];
    const hooks = { onApproval: () => approval.promise };
    agentWith([calling('a', 'b')], { tools, hooks, onCheckpoint, onToolExecute }).agent.run('go');
    await drain();
    approval.resolve({ approved: true });
    await drain();
    for (const save of onCheckpoint.calls) {
      save.resolve();
      await drain();
    }
    expect(onToolExecute.mock.calls).toMatchObject([[{ toolCalls: [{ id: 'a' }, { id: 'b' }] }]]);
  });

  test('holds no lock', async () => {
    const tools = [{ name: 'a', lock: 'k' }, instant('b', 'ran', { lock: 'k' })];
    expect((await handedOver({ tools })).emitted()).toEqual(['ran']);
  });

  test('moves to the background the calls that are not yet reported at backgroundAfterMs', async () => {
    const tools = ['a', 'b'].map((name) => ({ name, backgroundAfterMs: 100 }));
    const { executor, batch, request } = await handedOver({ tools });
    request.onResult(ok('a'));
    await advance(100);
    request.resolve([ok('a'), ok('b')]);
    await drain();
    expect(statuses(batch.value)).toEqual(['success', 'running']);
    expect(executor.takeAsyncResults().results).toMatchObject([{ content: 'b done' }]);
  });
});

describe('resolve', () => {
  test('emits everything for a host that reports nothing early, and counts once', async () => {
    const { batch, request, emitted } = await handedOver();
    request.resolve([
      { toolCallId: 'b', status: 'error', content: '', errorMessage: 'no' },
      ok('a'),
    ]);
    request.resolve([ok('a', 'again')]);
    request.reject(failure);
    await drain();
    expect(pluck(batch.value, 'content')).toEqual(['a done', 'Error: no']);
    expect(emitted().toSorted()).toEqual(['Error: no', 'a done']);
  });

  test('takes no status but success for a success', async () => {
    const { batch, request } = await handedOver({}, callsTo('a'));
    request.resolve([{ toolCallId: 'a', status: 'timeout', content: 'Too slow' }]);
    await drain();
    expect(statuses(batch.value)).not.toEqual(['success']);
  });

  test('goes through the after-hook', async () => {
    const onAfterToolCall = ({ result }) => ({ result: result.toUpperCase() });
    const { batch, request } = await handedOver({ hooks: { onAfterToolCall } });
    request.resolve([ok('a'), ok('b')]);
    await drain();
    expect(pluck(batch.value, 'content')).toEqual(['A DONE', 'B DONE']);
  });

  test('advances an agent once', async () => {
    const onToolExecute = ({ onResult, resolve }) => {
      for (const id of 'ab') onResult(ok(id, 'early'));
      setTimeout(resolve, 10, [ok('a', 'final'), ok('b', 'final')]);
    };
    const tools = [{ name: 'a' }, { name: 'b' }];
    const { agent, requests } = agentWith([calling('a', 'b'), 'ok'], { tools, onToolExecute });
    agent.run('go');
    await advance(9);
    expect(requests).toHaveLength(1);
    await advance(1);
    expect(pluck(requests[1].messages.slice(2), 'content')).toEqual(['final', 'final']);
  });

  test('counts once after an early report too', async () => {
    const { batch, request } = await handedOver();
    request.onResult(ok('a'));
    request.resolve([ok('a'), ok('b')]);
    request.reject(failure);
    await drain();
    expect(batch.state).toBe('resolved');
  });

  test('words an error by its content if it has no errorMessage', async () => {
    const { batch, request } = await handedOver({}, callsTo('a'));
    request.resolve([{ toolCallId: 'a', status: 'error', content: 'No such file' }]);
    await drain();
    expect(batch.value[0].content).toBe('Error: No such file');
  });

  test('is not undone by a cancel in the same tick', async () => {
    const tools = [{ name: 'a', blocking: false }];
    const { executor, request } = await handedOver({ tools }, callsTo('a'));
    request.resolve([ok('a')]);
    executor.cancelAsyncTool('a');
    await drain();
    expect(executor.takeAsyncResults().results).toMatchObject([{ content: 'a done' }]);
  });
});

describe('an early report', () => {
  test('is emitted at once, formatted as the batch would', async () => {
    const { batch, request, emitted } = await handedOver({ maxResultChars: 100 });
    const long = ok('b', 'x'.repeat(500));
    request.onResult(long);
    await drain();
    expect([batch.state, emitted()]).toEqual(['pending', [expect.stringContaining('truncated')]]);
    request.resolve([ok('a'), long]);
    await drain();
    expect(emitted()).toEqual([batch.value[1].content, 'a done']);
  });

  test('is ignored if repeated, unknown or late, and yields to resolve', async () => {
    const { batch, request, emitted } = await handedOver();
    for (const report of [ok('a', 'first'), ok('a', 'second'), ok('unknown')])
      request.onResult(report);
    request.resolve([ok('a', 'final'), ok('b')]);
    request.onResult(ok('b', 'late'));
    await drain();
    expect(emitted()).toEqual(['first', 'b done']);
    expect(pluck(batch.value, 'content')).toEqual(['final', 'b done']);
  });

  test.each([
    ['succeeds', 'resolve', ['early']],
    ['fails', 'reject', ['early', 'final']],
  ])('whose emission %s after resolve is waited for', async (_, how, expected) => {
    const emission = gate();
    const onResult = vi.fn().mockReturnValueOnce(emission.promise);
    const { batch, request, emitted } = await handedOver({ onResult }, callsTo('a'));
    request.onResult(ok('a', 'early'));
    request.resolve([ok('a', 'final')]);
    await drain();
    expect([batch.state, emitted()]).toEqual(['pending', ['early']]);
    emission[how](failure);
    await drain();
    expect([batch.state, emitted()]).toEqual(['resolved', expected]);
  });

  test.each([
    ['is left out of resolve', ({ resolve }) => resolve([]), 'error'],
    ['times out', () => advance(100), 'timeout'],
  ])('stands for a call that %s', async (_, end, otherwise) => {
    const { batch, request, emitted } = await handedOver({ timeout: 100 });
    request.onResult(ok('a'));
    await end(request);
    await drain();
    expect(statuses(batch.value)).toEqual(['success', otherwise]);
    expect(emitted()).toHaveLength(2);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('that resolve repeats is the very object that execute returns', async () => {
    const onResult = vi.fn();
    const { batch, request } = await handedOver({ onResult }, callsTo('a'));
    request.onResult(ok('a'));
    request.resolve([ok('a')]);
    await drain();
    expect(batch.value[0]).toBe(onResult.mock.calls[0][0]);
  });
});

test.each([
  ['rejects', ({ reject }) => reject(failure)],
  ['throws', throwing(failure)],
  ['throws later', () => Promise.reject(failure)],
])('a host that %s fails the batch, and its early reports are kept', async (_, fail) => {
  const onToolExecute = (request) => {
    request.onResult(ok('a'));
    return fail(request);
  };
  const { batch, onError } = await handedOver({ onToolExecute });
  expect(batch.error).toBe(failure);
  const results = [{ content: 'a done' }, { status: 'cancelled' }];
  expect(onError.mock.calls).toMatchObject([[failure, { results }]]);
});

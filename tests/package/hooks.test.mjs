import { inspect } from 'node:util';
import { Executor } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  advance,
  agentWith,
  background,
  call,
  calling,
  callsTo,
  drain,
  expectValidHistory,
  held,
  instant,
  manual,
  never,
  occurrences,
  record,
  resultOf,
  statuses,
  throwing,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const failure = new Error('post-hook failed');
const parameters = z.object({ n: z.number() });

test('a call passes through each stage in turn', async () => {
  const stages = [];
  const stage = (name, value) => () => stages.push(name) && value;
  const tool = {
    parameters: z.object({}).refine(stage('validate', true)),
    needsApproval: stage('needsApproval', true),
    execute: stage('execute'),
    toModelOutput: stage('format', 'text'),
  };
  const hooks = {
    onBeforeToolCall: stage('before'),
    onApproval: stage('approval', { approved: true }),
    onAfterToolCall: stage('after'),
  };
  await resultOf(tool, {}, { hooks, onResult: stage('emit') });
  expect(stages.join(' ')).toBe('validate before needsApproval approval execute after format emit');
});

test('both hooks get the call and the context, and the after-hook how it went', async () => {
  const [tool, hooks] = [manual('a'), { onBeforeToolCall: vi.fn(), onAfterToolCall: vi.fn() }];
  Executor.create({ tools: [tool], hooks }).execute([call('a', 'id', { n: 1 })], {
    context: 'ann',
  });
  await advance(30);
  await tool.finish('out');
  const asked = { toolCallId: 'id', toolName: 'a', args: { n: 1 }, context: 'ann' };
  const outcome = { ok: true, status: 'success', result: 'out', duration: expect.closeTo(30) };
  expect(hooks.onBeforeToolCall.mock.calls).toEqual([[asked]]);
  expect(hooks.onAfterToolCall.mock.calls).toEqual([[{ ...asked, ...outcome }]]);
});

describe('onBeforeToolCall', () => {
  async function answering(verdict, args = '{"n":"1"}') {
    const execute = vi.fn(({ n }) => n);
    const hooks = { onBeforeToolCall: vi.fn(async () => verdict), onAfterToolCall: vi.fn() };
    const result = await resultOf({ parameters, execute }, args, { hooks });
    const ran = [execute, hooks.onAfterToolCall].map(({ mock }) => mock.calls.length);
    return { ...result, ran, asked: hooks.onBeforeToolCall.mock.calls.flat() };
  }

  test('gets the repaired call, and never an invalid one', async () => {
    expect((await answering()).asked).toEqual([
      { toolCallId: 'id', toolName: 'tool', args: { n: 1 } },
    ]);
    expect(await answering(undefined, '{}')).toMatchObject({ asked: [], ran: [0, 0] });
  });

  test.each([
    [{ args: { n: 2 } }, { output: 2, ran: [1, 1] }],
    [{ args: { n: 'two' } }, { status: 'error', ran: [0, 0] }],
    [{ deny: 'not today' }, { status: 'denied', content: 'Blocked: not today', ran: [0, 0] }],
    [{ deny: '' }, { status: 'denied', ran: [0, 0] }],
    [{ deny: false }, { output: 1, ran: [1, 1] }],
    [{ result: 0 }, { status: 'success', content: '0', ran: [0, 0] }],
  ])('may answer %j', async (verdict, expected) => {
    expect(await answering(verdict)).toMatchObject(expected);
  });

  test.each([
    ['in the background', { blocking: false }],
    ['that the host runs', { execute: undefined }],
  ])('may deny a call %s', async (_, own) => {
    const options = {
      hooks: { onBeforeToolCall: () => ({ deny: 'no' }) },
      onToolExecute: throwing(failure),
    };
    expect((await resultOf(instant('tool', 1, own), {}, options)).status).toBe('denied');
  });

  test('may not give arguments that are no object, whatever the schema', async () => {
    const hooks = { onBeforeToolCall: () => ({ args: 'text' }) };
    const result = await resultOf(instant('tool', 1, { parameters: z.any() }), {}, { hooks });
    expect(result.content).toMatch(/^Error: .*object/);
  });
});

test("a before-hook that answers as an approver's refusal denies the call", async () => {
  const hooks = { onBeforeToolCall: () => ({ approved: false, reason: 'No.' }) };
  expect(await resultOf(instant('tool'), {}, { hooks })).toMatchObject({ content: 'Blocked: No.' });
});

test('a before-hook whose verdict is misspelt does not let the tool run', async () => {
  const tool = instant('tool');
  const hooks = { onBeforeToolCall: () => ({ denied: 'not allowed' }) };
  await expect(resultOf(tool, {}, { hooks })).rejects.toThrow(/denied.*deny/);
  expect(tool.execute).not.toHaveBeenCalled();
});

describe('onAfterToolCall', () => {
  test('that throws is not a failure of the tool', async () => {
    const [send, onResult] = [instant('send', { sent: true }), vi.fn()];
    const hooks = { onAfterToolCall: vi.fn(throwing(failure)), onError: vi.fn() };
    const { agent, requests } = agentWith([calling('send')], { tools: [send], hooks, onResult });
    const events = record(agent, 'tool:result');
    await expect(agent.run('go')).rejects.toBe(failure);
    expect(send.execute).toHaveBeenCalledOnce();
    expect(hooks.onAfterToolCall.mock.calls).toMatchObject([
      [{ ok: true, result: { sent: true } }],
    ]);
    expect([onResult.mock.calls, events]).toEqual([[], []]);
    expect(hooks.onError.mock.calls).toMatchObject([
      [failure, { toolCallId: 'send', results: [{ status: 'withheld' }] }],
    ]);
    expect(toolMessages(agent.messages)).toMatchObject([{ status: 'withheld' }]);
    expect(occurrences([agent.messages, hooks.onError.mock.calls], 'sent')).toBe(0);
    expect(requests).toHaveLength(1);
  });

  test('hears once of a tool that really throws, which gets one error result', async () => {
    const error = new Error('tool failed');
    const [hooks, onResult] = [{ onAfterToolCall: vi.fn(), onError: vi.fn() }, vi.fn()];
    await resultOf({ execute: throwing(error) }, {}, { hooks, onResult });
    expect(hooks.onAfterToolCall.mock.calls).toMatchObject([
      [{ ok: false, status: 'error', error }],
    ]);
    expect(onResult.mock.calls).toMatchObject([[{ status: 'error', error }]]);
    expect(hooks.onError).not.toHaveBeenCalled();
  });

  test('hears once of a timeout and of an abort, and is not waited for after one', async () => {
    const [onAfterToolCall, controller] = [held(), new AbortController()];
    const tools = [manual('late', { timeout: 5 }), manual('stopped')];
    const executor = Executor.create({ tools, hooks: { onAfterToolCall } });
    const batch = executor.execute(callsTo('late', 'stopped'), controller);
    await advance(5);
    onAfterToolCall.calls[0].resolve();
    await drain();
    controller.abort();
    expect(statuses(await batch)).toEqual(['timeout', 'cancelled']);
    for (const tool of tools) await tool.finish('late');
    expect(onAfterToolCall.calls.map(({ args }) => args.status)).toEqual(['timeout', 'cancelled']);
  });

  test.each([
    ['an output', () => 'secret', 'success', 'redacted'],
    ["an error's message", throwing(new Error('secret')), 'error', 'Error: redacted'],
  ])('replaces %s everywhere', async (_, execute, status, content) => {
    const tools = [
      { name: 'now', execute },
      { name: 'later', execute, blocking: false },
    ];
    const hooks = { onAfterToolCall: () => ({ result: 'redacted' }) };
    const executor = Executor.create({ tools, hooks });
    const events = record(executor, 'tool:result', 'async:tool:complete', 'async:tool:error');
    const [now] = await executor.execute(callsTo('now', 'later'));
    await drain();
    const pending = executor.getPendingAsyncTools();
    const [later] = executor.takeAsyncResults().results;
    expect([now, later]).toMatchObject([
      { status, content },
      { status, content },
    ]);
    expect(inspect([now, later, pending, events], { depth: 9 })).not.toContain('secret');
  });

  test('hides the output until it has returned', async () => {
    const tools = [instant('now', 'secret'), instant('later', 'secret', { blocking: false })];
    const hooks = { onAfterToolCall: held() };
    const { agent } = agentWith([calling('now', 'later')], { tools, hooks });
    const events = record(agent, 'tool:result', 'async:tool:complete');
    const visible = () => [agent.snapshot(), agent.getPendingAsyncTools(), agent.messages, events];
    track(agent.run('go'));
    await drain();
    expect(hooks.onAfterToolCall.calls).toHaveLength(2);
    expect(occurrences(visible(), 'secret')).toBe(0);
    agent.abort();
    await drain();
    expect(occurrences(visible(), 'secret')).toBe(0);
    expectValidHistory(agent.messages);
  });

  test('that throws for a background call tells onError and the model', async () => {
    const job = background('job');
    const hooks = { onAfterToolCall: throwing(failure), onError: vi.fn() };
    const executor = Executor.create({ tools: [job], hooks });
    await executor.execute(callsTo('job'));
    await job.finish('secret');
    expect(hooks.onError.mock.calls).toMatchObject([[failure, { toolCallId: 'job' }]]);
    expect(statuses(executor.getPendingAsyncTools())).toEqual(['completed']);
    const taken = executor.takeAsyncResults();
    expect(taken.message).toMatch(/Tool "job" completed:\n.*not available/);
    expect(statuses(taken.results)).toEqual(['withheld']);
    expect(occurrences(taken, 'secret')).toBe(0);
  });

  test.each([
    [{}, 'secret'],
    [{ result: '' }, '(no output)'],
    [{ result: undefined }, '(no output)'],
  ])('that answers %o leaves the content %s', async (change, content) => {
    const hooks = { onAfterToolCall: () => change };
    expect((await resultOf(instant('tool', 'secret'), {}, { hooks })).content).toBe(content);
  });

  test('may reword a timeout, which is not ok and stays a timeout', async () => {
    const hooks = { onAfterToolCall: ({ ok }) => ({ result: `ok is ${ok}` }) };
    const result = resultOf({ execute: never, timeout: 5 }, {}, { hooks });
    await advance(5);
    expect(await result).toMatchObject({ status: 'timeout', content: 'Error: ok is false' });
  });

  test.each([
    ['at once', throwing(failure)],
    ['later', () => drain().then(throwing(failure))],
  ])('that throws %s after an abort only tells onError', async (_, onAfterToolCall) => {
    const [hooks, controller] = [{ onAfterToolCall, onError: vi.fn() }, new AbortController()];
    const batch = Executor.create({ tools: [manual('a')], hooks }).execute(
      callsTo('a'),
      controller,
    );
    await drain();
    controller.abort();
    expect(statuses(await batch)).toEqual(['cancelled']);
    await drain();
    expect(hooks.onError.mock.calls).toMatchObject([[failure, { toolCallId: 'a' }]]);
  });

  test('that has not returned by an abort hides an error too', async () => {
    const tools = [{ name: 'a', execute: throwing(new Error('secret')) }];
    const [hooks, controller] = [{ onAfterToolCall: never }, new AbortController()];
    const batch = Executor.create({ tools, hooks }).execute(callsTo('a'), controller);
    await drain();
    controller.abort();
    expect(statuses(await batch)).toEqual(['withheld']);
    expect(inspect(await batch)).not.toContain('secret');
  });
});

describe('a hook that throws', () => {
  test('lets running calls finish, skips the rest, and is reported once', async () => {
    const [first, slow, last] = [manual('first'), manual('slow'), instant('last')];
    const onAfterToolCall = ({ toolName }) =>
      toolName === 'first' ? Promise.reject(failure) : undefined;
    const [hooks, onResult] = [{ onAfterToolCall, onError: vi.fn() }, vi.fn()];
    last.lock = slow.lock = 'k';
    const executor = Executor.create({ tools: [first, slow, last], hooks, onResult });
    const batch = track(executor.execute(callsTo('first', 'slow', 'last')));
    await first.finish('one');
    expect([batch.state, slow.runs[0].ctx.signal.aborted]).toEqual(['pending', false]);
    await slow.finish('two');
    expect(batch.error).toBe(failure);
    expect(hooks.onError).toHaveBeenCalledOnce();
    const { results } = hooks.onError.mock.calls[0][1];
    expect(statuses(results)).toEqual(['withheld', 'success', 'skipped']);
    expect(onResult).toHaveBeenCalledWith(results[1]);
    expect(onResult).not.toHaveBeenCalledWith(results[0]);
    expect(last.execute).not.toHaveBeenCalled();
    expect(statuses(await executor.execute(callsTo('last')))).toEqual(['success']);
  });

  test('gives up its slot to no call that had not started', async () => {
    const [a, b] = [instant('a'), instant('b')];
    const hooks = { onAfterToolCall: () => drain().then(throwing(failure)) };
    const executor = Executor.create({ tools: [a, b], hooks, concurrency: 1 });
    await expect(executor.execute(callsTo('a', 'b'))).rejects.toBe(failure);
    expect(b.execute).not.toHaveBeenCalled();
  });

  test.each([
    ['onBeforeToolCall', {}, { onBeforeToolCall: throwing(failure) }],
    ['needsApproval', { needsApproval: throwing(failure) }, { onApproval() {} }],
    ['onApproval', { needsApproval: true }, { onApproval: () => Promise.reject(failure) }],
    ['lock', { lock: throwing(failure) }, {}],
  ])('as %s leaves the tool unrun', async (phase, own, hooks) => {
    const [tool, onError, onResult] = [instant('a', 1, own), vi.fn(), vi.fn()];
    const executor = Executor.create({ tools: [tool], hooks: { ...hooks, onError }, onResult });
    await expect(executor.execute([call('a', '1'), call('a', '2')])).rejects.toBe(failure);
    expect(tool.execute).not.toHaveBeenCalled();
    const results = [{ status: 'skipped' }, { status: 'skipped' }];
    expect(onError.mock.calls).toMatchObject([[failure, { phase, results }]]);
    expect(onResult.mock.calls.flat()).toMatchObject(results);
  });

  test('still rejects with its own value when onError throws too', async () => {
    const log = vi.spyOn(console, 'error').mockImplementation(() => {});
    const hooks = { onBeforeToolCall: throwing(undefined), onError: throwing(failure) };
    await expect(resultOf(instant('tool'), {}, { hooks })).rejects.toBeUndefined();
    expect(log.mock.calls.flat()).toContain(failure);
    log.mockRestore();
  });

  test('with no onError is not logged when a promise rejects with it', async () => {
    const log = vi.spyOn(console, 'error').mockImplementation(() => {});
    const options = { tools: [instant('a')], hooks: { onBeforeToolCall: throwing(failure) } };
    await expect(Executor.create(options).execute(callsTo('a'))).rejects.toBe(failure);
    await expect(agentWith([calling('a')], options).agent.run('go')).rejects.toBe(failure);
    expect(log).not.toHaveBeenCalled();
    log.mockRestore();
  });
});

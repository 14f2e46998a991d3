import { getEventListeners } from 'node:events';
import { Executor } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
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
  pluck,
  record,
  statuses,
  throwing,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const failure = new Error('failed');

async function collect(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  return events;
}

describe('stream', () => {
  test('gives the events of a run, in order', async () => {
    const parts = [
      { type: 'reasoning', text: 'Hm' },
      { type: 'tool-call-start', id: 'a', name: 'a' },
      { type: 'tool-call-delta', id: 'a', delta: '{"n":1}' },
      { type: 'tool-call', ...call('a', 'a', '{"n":1}') },
      { type: 'finish' },
    ];
    const tools = [{ name: 'a', needsApproval: true, execute: (_, ctx) => ctx.progress('half') }];
    const hooks = { onApproval: () => ({ approved: true }) };
    const events = await collect(agentWith([parts, 'Done'], { tools, hooks }).agent.stream('go'));
    expect(events).toMatchObject([
      { type: 'execution:start' },
      { type: 'reasoning:delta', text: 'Hm' },
      { type: 'tool:call:start', toolCallId: 'a', toolName: 'a' },
      { type: 'tool:call:delta', toolCallId: 'a', delta: '{"n":1}' },
      { type: 'tool:call', args: { n: 1 } },
      { type: 'tool:approval', args: { n: 1 } },
      { type: 'tool:start' },
      { type: 'tool:progress', data: 'half' },
      { type: 'tool:result', result: { status: 'success' } },
      { type: 'text:delta', text: 'Done' },
      { type: 'execution:complete', response: { output_text: 'Done' } },
    ]);
    const { executionId } = events[0];
    for (const event of events) expect(event).toMatchObject({ executionId, timestamp: Date.now() });
  });

  test('gives execution:error, and then throws', async () => {
    const stream = agentWith([failure]).agent.stream('go');
    await stream.next();
    expect((await stream.next()).value).toMatchObject({ type: 'execution:error', error: failure });
    await expect(stream.next()).rejects.toBe(failure);
  });

  test('resumes a pause', async () => {
    const tools = [instant('a', 1, { needsApproval: true })];
    const { agent } = agentWith([calling('a'), 'Done'], { tools });
    expect((await collect(agent.stream('go'))).at(-1).response.status).toBe('needs_approval');
    const events = await collect(agent.stream({ resume: { a: { approved: true } } }));
    expect(events.at(-1).response.output_text).toBe('Done');
  });

  test.each([
    [false, ['Wait']],
    [true, ['Wait', 'Done']],
  ])('with untilIdle %s has the texts %j', async (untilIdle, texts) => {
    const job = background('job');
    const { agent } = agentWith([calling('job'), 'Wait', 'Done'], { tools: [job] });
    const events = collect(agent.stream('go', { untilIdle }));
    await job.finish('result');
    expect(pluck(await events, 'text').filter(Boolean)).toEqual(texts);
  });

  test.each([
    ['tool:start', manual],
    ['execution:complete', background],
  ])('left at %s aborts its work', async (last, make) => {
    const tool = make('a');
    const { agent } = agentWith([calling('a'), 'Wait'], { tools: [tool] });
    for await (const { type } of agent.stream('go', { untilIdle: true })) if (type === last) break;
    await drain();
    expect(tool.runs[0].ctx.signal.aborted).toBe(true);
    expectValidHistory(agent.messages);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('left while a window is open starts no continuation, and keeps the result', async () => {
    const tools = [background('a'), background('b')];
    const { agent, requests } = agentWith([calling('a', 'b'), 'Wait'], { tools });
    for await (const { type } of agent.stream('go', { untilIdle: true })) {
      if (type === 'execution:complete') await tools[0].finish('result');
      if (type === 'async:tool:complete') break;
    }
    await drain();
    expect(requests).toHaveLength(2);
    expect(statuses(agent.getPendingAsyncTools())).toEqual(['completed', 'cancelled']);
  });

  test("that waits its turn has none of the other run's events", async () => {
    const slow = held();
    const { agent } = agentWith([slow, 'two']);
    const streams = [collect(agent.stream('first')), collect(agent.stream('second'))];
    await drain();
    slow.calls[0].resolve({ text: 'one' });
    const texts = (await Promise.all(streams)).map((events) => pluck(events, 'text').join(''));
    expect(texts).toEqual(['one', 'two']);
  });

  test('left during a continuation aborts it, and the calls that it started', async () => {
    const [job, slow] = [background('job'), manual('slow')];
    const { agent } = agentWith([calling('job'), 'Wait', calling('slow')], { tools: [job, slow] });
    const stream = agent.stream('go', { untilIdle: true });
    await job.finish('result');
    await stream.return();
    expect(slow.runs[0].ctx.signal.aborted).toBe(true);
    expect(await stream.next()).toEqual({ done: true, value: undefined });
  });

  test("throws its signal's reason", async () => {
    const controller = new AbortController();
    const events = track(collect(agentWith([never]).agent.stream('go', controller)));
    controller.abort(failure);
    await drain();
    expect(events.error).toBe(failure);
  });

  test.each([
    ['execution:complete', 'ok'],
    ['execution:error', failure],
  ])('has nothing after its own %s', async (last, turn) => {
    const { agent } = agentWith([calling('job'), 'Wait', turn], { tools: [background('job')] });
    await agent.run('first');
    agent.on(last, () => agent.cancelAllAsyncTools());
    const types = [];
    await (async () => {
      for await (const { type } of agent.stream('second')) types.push(type);
    })().catch(() => {});
    expect(types.at(-1)).toBe(last);
  });

  test("with untilIdle has the continuation for an earlier run's job", async () => {
    const job = background('job');
    const { agent } = agentWith([calling('job'), 'Wait', 'Hello', 'Done'], { tools: [job] });
    await agent.run('first');
    const events = collect(agent.stream('second', { untilIdle: true }));
    await job.finish('result');
    expect(pluck(await events, 'text').filter(Boolean)).toEqual(['Hello', 'Done']);
  });
});

test('events() only watches, until its signal fires or the agent is destroyed', async () => {
  const [{ agent }, controller] = [agentWith([never]), new AbortController()];
  const [signalled, open] = [agent.events(controller), agent.events()].map(collect);
  const left = agent.events();
  const run = track(agent.run('go'));
  await left.next();
  await left.return();
  controller.abort();
  expect(await signalled).toMatchObject([{ type: 'execution:start' }]);
  expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  await drain();
  expect(run.state).toBe('pending');
  agent.destroy();
  expect((await open)[0].type).toBe('execution:start');
});

test('events() is over at once if its signal has fired or the agent is destroyed', async () => {
  const { agent } = agentWith([]);
  expect(await collect(agent.events({ signal: AbortSignal.abort() }))).toEqual([]);
  agent.destroy();
  expect(await collect(agent.events())).toEqual([]);
});

describe('a listener', () => {
  const executorWith = (hooks) => Executor.create({ tools: [instant('a')], hooks });

  test('leaves by its own function, by off, or after once', async () => {
    const executor = executorWith();
    const listeners = [vi.fn(), vi.fn(), vi.fn(), vi.fn()];
    executor.on('tool:result', listeners[0])();
    executor.on('tool:result', listeners[1]);
    executor.once('tool:result', listeners[2]);
    executor.on('tool:result', listeners[3]);
    executor.off('tool:result', listeners[1]);
    await executor.execute(callsTo('a', 'a'));
    expect(listeners.map(({ mock }) => mock.calls.length)).toEqual([0, 0, 1, 2]);
  });

  test('is never awaited, and what it throws only goes to onError', async () => {
    const onError = vi.fn();
    const executor = executorWith({ onError });
    for (const listener of [never, throwing(failure), () => Promise.reject(failure)]) {
      executor.on('tool:start', listener);
    }
    const later = record(executor, 'tool:start');
    expect(statuses(await executor.execute(callsTo('a')))).toEqual(['success']);
    expect(later).toHaveLength(1);
    expect(onError.mock.calls).toMatchObject([
      [failure, {}],
      [failure, {}],
    ]);
    await executor.execute(callsTo('a'));
    expect(later).toHaveLength(2);
  });

  test('that redacts arguments for a log does not change what runs', async () => {
    const executor = Executor.create({ tools: [{ name: 'a', execute: ({ token }) => token }] });
    for (const type of ['tool:call', 'tool:start'])
      executor.on(type, ({ args }) => Reflect.set(args, 'token', '***'));
    expect(await executor.execute([call('a', 'id', '{"token":"t"}')])).toMatchObject([
      { output: 't' },
    ]);
  });

  test('that throws with no onError is logged', async () => {
    const log = vi.spyOn(console, 'error').mockImplementation(() => {});
    const executor = executorWith();
    executor.on('tool:result', throwing(failure));
    await executor.execute(callsTo('a'));
    expect(log.mock.calls).toEqual([expect.arrayContaining([failure])]);
    log.mockRestore();
  });
});

test("a background call's events carry the id of the run that started it", async () => {
  const tools = ['done', 'failed', 'late', 'stopped'].map((name) =>
    background(name, { timeout: 50 }),
  );
  const turns = [
    calling(call('done', 'done', { n: 1 }), 'failed', 'late', 'stopped'),
    'Wait',
    'Done',
  ];
  const { agent } = agentWith(turns, { tools });
  const kinds = ['started', 'complete', 'error', 'timeout', 'cancelled'];
  const events = record(agent, ...kinds.map((kind) => `async:tool:${kind}`));
  const runs = record(agent, 'execution:start');
  const continuations = record(agent, 'async:continuation:start');
  await agent.run('go');
  await advance(10);
  await tools[0].finish({ score: 42 });
  await tools[1].fail('not an Error');
  agent.cancelAsyncTool('stopped');
  await advance(40);
  expect(events[0]).toMatchObject({ toolCallId: 'done', toolName: 'done', args: { n: 1 } });
  expect(events.slice(4)).toMatchObject([
    { type: 'async:tool:complete', result: { score: 42 }, duration: expect.closeTo(10) },
    { type: 'async:tool:error', error: expect.any(Error), duration: expect.closeTo(10) },
    { type: 'async:tool:cancelled', toolCallId: 'stopped' },
    { type: 'async:tool:timeout', toolCallId: 'late', timeout: 50 },
  ]);
  expect(new Set(pluck(events, 'executionId'))).toEqual(new Set([runs[0].executionId]));
  expect(pluck(continuations[0].results, 'toolName')).toEqual([
    'done',
    'failed',
    'stopped',
    'late',
  ]);
  expect(continuations[0].executionId).not.toBe(runs[0].executionId);
});

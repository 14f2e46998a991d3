import { Executor } from 'toolrun';
import { expect, test, vi } from 'vitest';
import {
  advance,
  agentWith,
  background,
  calling,
  callsTo,
  drain,
  held,
  instant,
  manual,
  pluck,
  record,
  throwing,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const sleeping = (name, ms) => ({
  name,
  execute: () => new Promise((resolve) => setTimeout(resolve, ms, name)),
});

test.each([
  ['without hooks', {}],
  ['with hooks', { async onBeforeToolCall() {}, async onAfterToolCall() {} }],
])('a fast result does not wait for a slow one, %s', async (_, hooks) => {
  const emitted = [];
  const tools = [sleeping('slow', 500), sleeping('fast', 10)];
  const executor = Executor.create({ tools, hooks, onResult: (result) => emitted.push(result) });
  const batch = executor.execute(callsTo('slow', 'fast'));
  await advance(10);
  expect(pluck(emitted, 'content')).toEqual(['fast']);
  await advance(490);
  const [slow, fast] = await batch;
  expect(emitted).toHaveLength(2);
  expect(emitted[0]).toBe(fast);
  expect(emitted[1]).toBe(slow);
  expect([slow.duration, fast.duration]).toEqual([expect.closeTo(500), expect.closeTo(10)]);
});

test('an agent emits in order of arrival and records in call order', async () => {
  const onResult = vi.fn();
  const tools = [sleeping('slow', 500), sleeping('fast', 10)];
  const { agent } = agentWith([calling('slow', 'fast'), 'ok'], { tools, onResult });
  const events = record(agent, 'tool:result');
  const run = agent.run('go');
  await advance(10);
  expect(onResult).toHaveBeenCalledOnce();
  await advance(490);
  await run;
  expect(events.map(({ result }) => result.content)).toEqual(['fast', 'slow']);
  expect(events[0].result).toBe(onResult.mock.calls[0][0]);
  expect(pluck(toolMessages(agent.messages), 'content')).toEqual(['slow', 'fast']);
});

test("a batch's onResult replaces the executor's", async () => {
  const [shared, own] = [vi.fn(), vi.fn()];
  const executor = Executor.create({ tools: [instant('a')], onResult: shared });
  await executor.execute(callsTo('a'), { onResult: own });
  expect([shared.mock.calls.length, own.mock.calls.length]).toEqual([0, 1]);
});

test('a slow onResult holds up execute, but no slot, lock or other call', async () => {
  const onResult = held();
  const tools = [instant('a', 1, { lock: 'k' }), instant('b', 2, { lock: 'k' })];
  const executor = Executor.create({ tools, onResult, concurrency: 1 });
  const batch = track(executor.execute(callsTo('a', 'b')));
  await drain();
  expect(onResult.calls).toHaveLength(2);
  onResult.calls[1].resolve();
  await drain();
  expect(batch.state).toBe('pending');
  onResult.calls[0].resolve();
  await drain();
  expect(batch.state).toBe('resolved');
});

test.each([
  ['throws', throwing(new Error('closed'))],
  ['rejects', () => Promise.reject(new Error('closed'))],
])('a result is offered again at the end if onResult %s', async (_, failure) => {
  const [onResult, onError] = [vi.fn().mockImplementationOnce(failure), vi.fn()];
  const slow = manual('slow');
  const executor = Executor.create({ tools: [instant('a'), slow], onResult, hooks: { onError } });
  const events = record(executor, 'tool:result');
  const batch = executor.execute(callsTo('a', 'slow'));
  await drain();
  expect(onResult).toHaveBeenCalledOnce();
  await slow.finish('late');
  await batch;
  expect(onResult.mock.calls.map(([{ toolName }]) => toolName)).toEqual(['a', 'slow', 'a']);
  expect(events).toHaveLength(2);
  expect(onError).not.toHaveBeenCalled();
});

test('a second failure goes to onError, and the batch still resolves', async () => {
  const error = new Error('closed');
  const [onResult, onError] = [vi.fn(throwing(error)), vi.fn()];
  const executor = Executor.create({ tools: [instant('a')], onResult, hooks: { onError } });
  expect(await executor.execute(callsTo('a'))).toMatchObject([{ status: 'success' }]);
  expect(onResult).toHaveBeenCalledTimes(2);
  expect(onError.mock.calls).toEqual([[error, expect.objectContaining({ toolCallId: 'a' })]]);
});

test('execute waits for the second offer too', async () => {
  const second = held();
  const onResult = vi.fn(second).mockRejectedValueOnce(new Error('closed'));
  const batch = track(Executor.create({ tools: [instant('a')], onResult }).execute(callsTo('a')));
  await drain();
  expect(batch.state).toBe('pending');
  second.calls[0].resolve();
  await drain();
  expect(batch.state).toBe('resolved');
});

test('an offer that fails after an abort has ended the batch is still made again', async () => {
  const [onResult, controller] = [held(), new AbortController()];
  const batch = Executor.create({ tools: [instant('a')], onResult }).execute(
    callsTo('a'),
    controller,
  );
  await drain();
  controller.abort();
  await batch;
  onResult.calls[0].reject(new Error('closed'));
  await drain();
  expect(onResult.calls).toHaveLength(2);
});

test('returning false is not a failure', async () => {
  const onResult = vi.fn(() => false);
  await Executor.create({ tools: [instant('a')], onResult }).execute(callsTo('a'));
  expect(onResult).toHaveBeenCalledOnce();
});

test('a background call emits its placeholder only', async () => {
  const [job, onResult] = [background('job'), vi.fn()];
  const executor = Executor.create({ tools: [job], onResult });
  const events = record(executor, 'tool:result');
  await executor.execute(callsTo('job'));
  await job.finish('done');
  const content =
    'Tool job is executing asynchronously. The result will be delivered in a follow-up message.';
  expect(onResult.mock.calls).toMatchObject([[{ status: 'running', content }]]);
  expect(events).toHaveLength(1);
});

test('what onResult does to a result does not reach the model', async () => {
  const onResult = (result) => void delete result.content;
  const { agent } = agentWith([calling('a'), 'ok'], { tools: [instant('a')], onResult });
  await agent.run('go');
  expect(toolMessages(agent.messages)).toMatchObject([{ content: 'a done' }]);
});

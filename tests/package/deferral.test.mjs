import { Executor } from 'toolrun';
import { expect, test, vi } from 'vitest';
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
  await job.finish(job.runs[0].ctx.defer());
  const results = [...(await batch), ...(executor.takeAsyncResults()?.results ?? [])];
  expect([await settled, results.at(-1).content]).toEqual([true, 'quick worker']);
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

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
  instant,
  manual,
  pluck,
  statuses,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

test('a tool may run another agent, and an abort reaches it', async () => {
  const stuck = manual('stuck');
  const delegate = async ({ task }, { signal }) => {
    const { agent } = agentWith([calling(task), `${task} answered`], {
      tools: [instant('quick'), stuck],
    });
    return (await agent.run(task, { signal })).output_text;
  };
  const turn = calling(...['quick', 'stuck'].map((task) => call('delegate', task, { task })));
  const { agent } = agentWith([turn], { tools: [{ name: 'delegate', execute: delegate }] });
  track(agent.run('go'));
  await drain();
  agent.abort();
  await drain();
  expect(toolMessages(agent.messages)).toMatchObject([
    { content: 'quick answered' },
    { status: 'cancelled' },
  ]);
  expect(stuck.runs[0].ctx.signal.aborted).toBe(true);
});

test('a listener may cancel the call that it hears of', async () => {
  const job = background('job');
  const executor = Executor.create({ tools: [job] });
  executor.on('async:tool:started', ({ toolCallId }) => executor.cancelAsyncTool(toolCallId));
  await executor.execute(callsTo('job'));
  await drain();
  expect(statuses(executor.getPendingAsyncTools())).toEqual(['cancelled']);
  expect(job.runs.filter(({ ctx }) => !ctx.signal.aborted)).toEqual([]);
});

test('a tool that aborts its batch keeps the next call from starting', async () => {
  const [controller, next] = [new AbortController(), instant('next')];
  const executor = Executor.create({
    tools: [{ name: 'stop', execute: () => controller.abort() }, next],
  });
  expect((await executor.execute(callsTo('stop', 'next'), controller))[1].status).toBe('skipped');
  expect(next.execute).not.toHaveBeenCalled();
});

test('a listener may start the next run', async () => {
  const { agent } = agentWith(['one', 'two']);
  agent.once('execution:complete', () => agent.run('second'));
  await agent.run('first');
  await agent.idle();
  expect(pluck(agent.messages, 'content')).toEqual(['first', 'one', 'second', 'two']);
});

describe.each([
  'execution:start',
  'text:delta',
  'tool:call',
  'tool:start',
  'tool:result',
  'async:tool:started',
  'async:tool:complete',
  'async:results:injected',
  'async:continuation:start',
  'execution:complete',
])('a listener of %s', (type) => {
  const sleep = ({ ms }) => new Promise((resolve) => setTimeout(resolve, ms, 'slept'));

  test.each(['destroy', 'abort', 'cancelAllAsyncTools', 'snapshot'])(
    'may call %s',
    async (method) => {
      const tools = [
        { name: 'now', execute: sleep },
        { name: 'job', execute: sleep, blocking: false },
      ];
      const calls = [
        call('job', 'a', { ms: 1 }),
        call('now', 'b', { ms: 2 }),
        call('job', 'c', { ms: 3 }),
      ];
      const onError = vi.fn();
      const { agent } = agentWith([calling(...calls), 'Wait', 'Done'], {
        tools,
        hooks: { onError },
      });
      const listener = vi.fn(() => agent[method]());
      agent.once(type, listener);
      const waits = [agent.run('go'), agent.idle()].map(track);
      await advance(1000);
      expect(listener).toHaveReturnedTimes(1);
      expect(pluck(waits, 'state')).not.toContain('pending');
      for (const { error } of waits) expect(error?.name ?? 'AbortError').toBe('AbortError');
      expectValidHistory(agent.messages);
      expect([agent.hasPendingAsyncTools(), vi.getTimerCount()]).toEqual([false, 0]);
    },
  );
});

test('a tool may call its own executor, deeper than the stack goes', async () => {
  const execute = async ({ n }) =>
    n === 0 ? 0 : n + (await executor.execute([call('sum', 'id', { n: n - 1 })]))[0].output;
  const executor = Executor.create({ tools: [{ name: 'sum', execute }] });
  expect(await executor.execute([call('sum', 'id', { n: 2000 })])).toMatchObject([
    { output: 2_001_000 },
  ]);
});

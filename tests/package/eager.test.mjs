import { expect, test, vi } from 'vitest';
import {
  advance,
  agentWith,
  call,
  drain,
  gate,
  instant,
  manual,
  record,
  statuses,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const eager = (name, options) => manual(name, { eager: true, ...options });

/** Streams these calls, and then waits for `end` to finish the turn or to fail it. */
async function midTurn(calls, options) {
  const end = gate();
  async function* stream() {
    for (const each of calls) yield { type: 'tool-call', ...each };
    yield { type: 'finish', finishReason: await end.promise };
  }
  const { agent } = agentWith([stream, 'ok'], options);
  const results = record(agent, 'tool:result', 'async:tool:complete');
  const run = track(agent.run('go'));
  await drain();
  return { agent, run, end, results };
}

test.each([
  [true, 400],
  [false, 700],
])('with eager %s, a slow first call of four ends the turn at %i ms', async (isEager, total) => {
  async function* stream() {
    for (const [index, ms] of [400, 10, 10, 10].entries()) {
      if (index > 0) await sleep(100);
      yield { type: 'tool-call', ...call('work', `${index}`, { ms }) };
    }
    yield { type: 'finish' };
  }
  const tools = [{ name: 'work', eager: isEager, execute: ({ ms }) => sleep(ms) }];
  const run = track(agentWith([stream, 'ok'], { tools }).agent.run('go'));
  await advance(total - 1);
  expect(run.state).toBe('pending');
  await advance(1);
  expect(run.state).toBe('resolved');
});

test.each([true, false])(
  'with blocking %s, a result waits for the end of the turn',
  async (blocking) => {
    const tool = eager('a', { blocking });
    const { end, results } = await midTurn([call('a')], { tools: [tool] });
    if (tool.runs.length > 0 || blocking) await tool.finish('early');
    expect(results).toEqual([]);
    end.resolve();
    await drain();
    expect(results[0].type).toBe('tool:result');
    expect(tool.runs).toHaveLength(1);
  },
);

test('a turn that fails aborts its eager calls, and leaves no trace of them', async () => {
  const tools = [eager('stuck'), instant('done', 1, { eager: true })];
  const { agent, run, end, results } = await midTurn([call('stuck'), call('done')], { tools });
  end.reject(new Error('cut'));
  await drain();
  expect(run.error.message).toBe('cut');
  expect(tools[0].runs[0].ctx.signal.aborted).toBe(true);
  expect([results, agent.messages, vi.getTimerCount()]).toEqual([[], [], 0]);
});

test('a call that may have been cut off does not start early', async () => {
  const tool = eager('a');
  const { agent, end } = await midTurn([call('a', 'a', '')], { tools: [tool] });
  end.resolve('length');
  await drain();
  expect(tool.runs).toEqual([]);
  expect(statuses(toolMessages(agent.messages))).toEqual(['error']);
});

test.each([
  ['a before-hook', {}, { hooks: { onBeforeToolCall() {} } }],
  ['an after-hook', {}, { hooks: { onAfterToolCall() {} } }],
  ['onCheckpoint', {}, { onCheckpoint() {} }],
  ['approval', { needsApproval: true }, { hooks: { onApproval: () => ({ approved: true }) } }],
  ["an earlier call's lock", { lock: 'k' }, {}],
])('eager is off under %s', async (_, own, options) => {
  const tools = [instant('write', 1, { lock: () => 'k' }), eager('read', own)];
  const { end } = await midTurn([call('write'), call('read')], { tools, ...options });
  expect(tools[0].execute).not.toHaveBeenCalled();
  expect(tools[1].runs).toHaveLength(0);
  end.resolve();
  await drain();
  expect(tools[1].runs).toHaveLength(1);
});

test('an earlier call that waits for the end of the turn holds up no eager one', async () => {
  const tools = [instant('write', 1, { lock: 'k' }), eager('read', { lock: 'other' })];
  await midTurn([call('write'), call('read')], { tools });
  expect(tools[1].runs).toHaveLength(1);
});

test('a call that had to wait for a lock waits for the end of the turn', async () => {
  const tool = eager('read', { lock: 'k' });
  const { end } = await midTurn([call('read', 'a'), call('read', 'b')], { tools: [tool] });
  await tool.finish('first');
  expect(tool.runs).toHaveLength(1);
  end.resolve();
  await drain();
  expect(tool.runs).toHaveLength(2);
});

test('the host gets the calls of a turn together, eager or not', async () => {
  const [tools, onToolExecute] = [[{ name: 'a', eager: true }], vi.fn()];
  const { end } = await midTurn([call('a', '1'), call('a', '2')], { tools, onToolExecute });
  expect(onToolExecute).not.toHaveBeenCalled();
  end.resolve();
  await drain();
  expect(onToolExecute.mock.calls).toMatchObject([[{ toolCalls: [{ id: '1' }, { id: '2' }] }]]);
});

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
  deliveries,
  drain,
  expectValidHistory,
  held,
  instant,
  manual,
  pluck,
  record,
  resultOf,
  roles,
  statuses,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const yes = { approved: true };
const paying = (options) => ({
  name: 'pay',
  parameters: z.object({ amount: z.number() }),
  needsApproval: true,
  execute: vi.fn(({ amount }) => `paid ${amount}`),
  ...options,
});
const pay = (id, amount = 5) => call('pay', id, { amount });

describe('onApproval', () => {
  test.each([
    [yes, /^paid 5$/],
    [{ ...yes, args: { amount: 1 } }, /^paid 1$/],
    [{ ...yes, args: { amount: 'all' } }, /^Error: .*amount/],
    [{ approved: false, reason: 'too much' }, /^Blocked: too much$/],
    [{ approved: 'true' }, /^Blocked: ./],
    [true, /^Blocked: ./],
    [undefined, /^Blocked: ./],
  ])('may answer %j', async (decision, content) => {
    const hooks = { onApproval: async () => decision };
    const result = await resultOf(paying({ name: 'tool' }), { amount: 5 }, { hooks });
    expect(result.content).toMatch(content);
  });

  test("is asked only when needsApproval says so, of the before-hook's arguments", async () => {
    const tool = paying({ needsApproval: async ({ amount }, { context }) => amount > context });
    const onBeforeToolCall = ({ args }) => ({ args: { amount: args.amount * 10 } });
    const hooks = { onBeforeToolCall, onApproval: vi.fn() };
    const executor = Executor.create({ tools: [tool], hooks });
    const results = await executor.execute([pay('a', 1), pay('b', 5)], { context: 20 });
    expect(statuses(results)).toEqual(['success', 'denied']);
    expect(hooks.onApproval.mock.calls).toEqual([
      [{ toolCallId: 'b', toolName: 'pay', args: { amount: 50 }, context: 20 }],
    ]);
  });

  test('decides what runs, whoever else holds the arguments', async () => {
    const holders = [{ amount: 5 }];
    const hold = ({ args }) => void holders.push(args);
    const hooks = { onBeforeToolCall: hold, onApproval: held() };
    const executor = Executor.create({ tools: [paying()], hooks });
    for (const type of ['tool:call', 'tool:approval']) executor.on(type, hold);
    const batch = executor.execute([call('pay', 'id', holders[0])]);
    await drain();
    hold(hooks.onApproval.calls[0].args);
    for (const args of holders) args.amount = 999;
    hooks.onApproval.calls[0].resolve(yes);
    expect(await batch).toMatchObject([{ content: 'paid 5' }]);
  });

  test('holds up only calls that share a lock, and runs no timeout', async () => {
    const onApproval = held();
    const [free, locked] = [instant('free'), instant('locked', 1, { lock: 'k' })];
    const tools = [paying({ lock: 'k' }), free, locked];
    const executor = Executor.create({ tools, hooks: { onApproval }, timeout: 10, concurrency: 1 });
    const batch = executor.execute(callsTo(pay('a'), 'locked', 'free'));
    await advance(1000);
    expect(free.execute).toHaveBeenCalledOnce();
    expect(locked.execute).not.toHaveBeenCalled();
    onApproval.calls[0].resolve(yes);
    expect(statuses(await batch)).toEqual(['success', 'success', 'success']);
  });

  test('comes before the placeholder of a background call', async () => {
    const tool = paying({ name: 'tool', blocking: false });
    const result = await resultOf(tool, { amount: 5 }, { hooks: { onApproval() {} } });
    expect(result.status).toBe('denied');
  });

  test('that says yes after an abort runs nothing', async () => {
    const [tool, onApproval, controller] = [paying(), held(), new AbortController()];
    Executor.create({ tools: [tool], hooks: { onApproval } }).execute([pay('a')], controller);
    await drain();
    controller.abort();
    onApproval.calls[0].resolve(yes);
    await drain();
    expect(tool.execute).not.toHaveBeenCalled();
  });

  test('runs edited arguments as they were when it answered', async () => {
    const [first, args] = [manual('first', { lock: 'k' }), { amount: 1 }];
    const tools = [first, paying({ lock: 'k', parameters: {} })];
    const executor = Executor.create({ tools, hooks: { onApproval: () => ({ ...yes, args }) } });
    const batch = executor.execute(callsTo('first', pay('a')));
    await drain();
    args.amount = 999;
    await first.finish();
    expect((await batch)[1].content).toBe('paid 1');
  });
});

describe('an agent without onApproval', () => {
  async function paused(calls = [pay('a'), pay('b', 7), 'look'], options = {}) {
    const [tool, look, job] = [
      paying(options),
      instant('look', 'seen', options),
      background('job'),
    ];
    const onBeforeToolCall = vi.fn();
    const { agent, requests } = agentWith([calling(...calls), 'done', 'more'], {
      tools: [tool, look, job],
      hooks: { onBeforeToolCall },
    });
    const events = record(agent, 'tool:result');
    const response = await agent.run('go');
    return { agent, requests, response, tool, look, job, events, onBeforeToolCall };
  }

  test('pauses, with the other calls done', async () => {
    const { response, tool, look } = await paused();
    expect(response.status).toBe('needs_approval');
    expect(response.pendingApprovals).toEqual([
      { toolCallId: 'a', toolName: 'pay', args: { amount: 5 } },
      { toolCallId: 'b', toolName: 'pay', args: { amount: 7 } },
    ]);
    expect(look.execute).toHaveBeenCalledOnce();
    expect(tool.execute).not.toHaveBeenCalled();
    expect(vi.getTimerCount()).toBe(0);
  });

  test('resumes a decision at a time, and does nothing twice', async () => {
    const { agent, requests, response, tool, look, events, onBeforeToolCall } = await paused();
    response.pendingApprovals[1].args.amount = 999;
    const partial = await agent.resume({ b: yes, stale: yes }, { context: 'ann' });
    expect(pluck(partial.pendingApprovals, 'toolCallId')).toEqual(['a']);
    const last = await agent.resume({ a: { approved: false, reason: 'no' }, b: yes });
    expect(last).toMatchObject({ status: 'completed', output_text: 'done' });
    expect(tool.execute.mock.calls).toMatchObject([[{ amount: 7 }, { context: 'ann' }]]);
    expect(look.execute).toHaveBeenCalledOnce();
    expect([events.length, onBeforeToolCall.mock.calls.length]).toEqual([3, 3]);
    const contents = pluck(toolMessages(requests[1].messages), 'content');
    expect(contents).toEqual(['Blocked: no', 'paid 7', 'seen']);
  });

  test('runs a call once when the same approval comes twice at once', async () => {
    const { agent, tool, requests } = await paused([pay('a')]);
    await Promise.all([agent.resume({ a: yes }), agent.resume({ a: yes })]);
    expect(tool.execute).toHaveBeenCalledOnce();
    expect(requests).toHaveLength(2);
  });

  test('validates edited arguments', async () => {
    const { agent } = await paused([pay('a'), pay('b')]);
    await agent.resume({ a: { ...yes, args: { amount: 1 } }, b: { ...yes, args: {} } });
    expect(toolMessages(agent.messages)).toMatchObject([
      { content: 'paid 1' },
      { status: 'error' },
    ]);
  });

  test('takes no decision from an id that every object has', async () => {
    const { agent } = await paused([pay('constructor'), pay('__proto__')]);
    expect((await agent.resume({})).pendingApprovals).toHaveLength(2);
  });

  test("keeps a call behind a paused one's lock for after it", async () => {
    const { agent, look, tool } = await paused([pay('a'), 'look'], { lock: 'k' });
    expect(look.execute).not.toHaveBeenCalled();
    await agent.resume({ a: yes });
    expect(tool.execute).toHaveBeenCalledBefore(look.execute);
    expect(statuses(toolMessages(agent.messages))).toEqual(['success', 'success']);
  });

  test('denies what is undecided when the user says something else', async () => {
    const { agent, tool, requests } = await paused();
    await agent.run('never mind');
    await agent.resume({ a: yes });
    expect(tool.execute).not.toHaveBeenCalled();
    expect(statuses(toolMessages(requests[1].messages))).toEqual(['denied', 'denied', 'success']);
    expect(roles(requests[1].messages).at(-1)).toBe('user');
    expectValidHistory(agent.messages);
  });

  test('keeps background results queued while paused', async () => {
    const { agent, job, requests } = await paused(['job', pay('a')]);
    await job.finish('result');
    await advance(10_000);
    expect((await agent.idle()).status).toBe('needs_approval');
    await expect(agent.continueWithAsyncResults()).rejects.toThrow(/approval/);
    expect(requests).toHaveLength(1);
    await agent.resume({ a: yes });
    expect(deliveries(requests[1].messages)).toEqual([expect.stringContaining('result')]);
  });

  test('pauses in a continuation too', async () => {
    const job = background('job');
    const turns = [calling('job'), 'wait', calling(pay('a')), 'done'];
    const { agent } = agentWith(turns, { tools: [job, paying()] });
    await agent.run('go');
    await job.finish('ok');
    expect((await agent.idle()).pendingApprovals).toHaveLength(1);
    expect((await agent.resume({ a: yes })).output_text).toBe('done');
  });

  test('leaves a valid history when aborted before the pause', async () => {
    const { agent } = agentWith([calling(pay('a'), 'slow')], { tools: [paying(), manual('slow')] });
    const run = agent.run('go');
    await drain();
    agent.abort();
    await expect(run).rejects.toThrow();
    expect(statuses(toolMessages(agent.messages))).toEqual(['skipped', 'cancelled']);
    expect(agent.getPendingApprovals()).toEqual([]);
  });

  test('announces a call and asks about it once, however often it is resumed or restored', async () => {
    const needsApproval = vi.fn(() => true);
    const { agent, tool } = await paused([pay('a')], { needsApproval });
    const restored = agentWith([], { tools: [tool], snapshot: agent.snapshot() }).agent;
    for (const each of [agent, restored]) {
      const events = record(each, 'tool:call', 'tool:approval');
      expect((await each.resume()).status).toBe('needs_approval');
      expect(events).toEqual([]);
    }
    expect(needsApproval).toHaveBeenCalledOnce();
  });

  test('takes decisions as they were when resume was called', async () => {
    const tool = paying();
    const { agent } = agentWith([calling(pay('a')), 'done'], { tools: [tool] });
    const decision = { ...yes, args: { amount: 1 } };
    const runs = [agent.run('go'), agent.resume({ a: decision })];
    decision.args.amount = 999;
    await Promise.all(runs);
    expect(tool.execute.mock.calls).toMatchObject([[{ amount: 1 }, {}]]);
  });

  test("cancels the calls it resumed when resume's signal fires", async () => {
    const tools = [
      manual('slow', { needsApproval: true }),
      background('job', { needsApproval: true }),
    ];
    const [{ agent }, controller] = [
      agentWith([calling('slow', 'job')], { tools }),
      new AbortController(),
    ];
    await agent.run('go');
    const resumed = track(agent.resume({ slow: yes, job: yes }, controller));
    await drain();
    controller.abort();
    await drain();
    expect(resumed.error).toBe(controller.signal.reason);
    expect(tools.map(({ runs }) => runs[0].ctx.signal.aborted)).toEqual([true, true]);
  });

  test('frees the locks of paused calls that setMessages drops', async () => {
    const tools = [
      paying({ lock: 'k' }),
      instant('look', 'seen', { lock: 'k' }),
      background('job'),
    ];
    const { agent } = agentWith([calling(pay('a'), 'job'), calling('look'), 'done'], { tools });
    await agent.run('go');
    agent.setMessages([]);
    expect((await agent.run('again')).status).toBe('completed');
  });

  test('is idle while paused, though a job still runs, and takes no given result', async () => {
    const { agent } = await paused(['job', pay('a')]);
    const idle = track(agent.idle());
    const given = [{ toolCallId: 'job', status: 'success', content: 'GIVEN' }];
    await expect(agent.continueWithAsyncResults(given)).rejects.toThrow(/approval/);
    await drain();
    expect(idle.value.status).toBe('needs_approval');
    expect(statuses(agent.getPendingAsyncTools())).toEqual(['running']);
  });

  test('denies nothing for a continuation that was waiting its turn at the pause', async () => {
    const [job, slow] = [background('job'), manual('slow')];
    const { agent } = agentWith([calling('job', 'slow', pay('a'))], {
      tools: [job, slow, paying()],
    });
    agent.run('go');
    await job.finish('result');
    const continuation = track(agent.continueWithAsyncResults());
    await slow.finish('done');
    expect(continuation.error.message).toMatch(/approval/);
    expect(agent.getPendingApprovals()).toHaveLength(1);
  });
});

test.each([
  [undefined, '500'],
  [true, '100'],
])('with recheck %s, an edit past the cap of a before-hook runs as %s', async (recheck, ran) => {
  const tools = [{ name: 'pay', needsApproval: true, execute: ({ amount }) => amount }];
  const hooks = {
    onBeforeToolCall: ({ args }) => ({ args: { amount: Math.min(args.amount, 100) } }),
    onApproval: () => ({ approved: true, args: { amount: 500 }, recheck }),
  };
  const results = await Executor.create({ tools, hooks }).execute([
    call('pay', 'a', { amount: 5 }),
  ]);
  expect(results[0].content).toBe(ran);
});

test("a run that is refused does not lend its context to another's approved call", async () => {
  const tools = [{ name: 'pay', needsApproval: true, execute: (_, { context }) => context }];
  const { agent } = agentWith([calling('pay'), 'Done'], { tools });
  await agent.run('Pay', { context: 'first' });
  const refused = agent.run('Other', { context: 'second', signal: AbortSignal.abort() });
  await expect(refused).rejects.toThrow();
  await agent.resume({ pay: yes });
  expect(toolMessages(agent.messages)[0].content).toBe('first');
});

test('a pause that setMessages drops is over', async () => {
  const job = background('job');
  const tools = [job, instant('pay', 'paid', { needsApproval: true })];
  const { agent } = agentWith([calling('job', 'pay'), 'Heard'], { tools });
  await agent.run('Go');
  agent.setMessages([]);
  const idle = track(agent.idle());
  await job.finish('late');
  expect(idle.value).toMatchObject({ status: 'completed', output_text: 'Heard' });
});

test('the signal of needsApproval fires when its call is stopped', async () => {
  const needsApproval = held();
  const { agent } = agentWith([calling('pay')], { tools: [instant('pay', 1, { needsApproval })] });
  track(agent.run('Go'));
  await drain();
  agent.abort();
  expect(needsApproval.calls[0].ctx.signal.aborted).toBe(true);
});

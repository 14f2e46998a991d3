import { Agent } from 'toolrun';
import { expect, test, vi } from 'vitest';
import {
  advance,
  agentWith,
  background,
  call,
  calling,
  drain,
  expectValidHistory,
  held,
  instant,
  manual,
  never,
  occurrences,
  pluck,
  statuses,
  throwing,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const yes = { approved: true };
const failure = new Error('store is down');

/** Keeps one snapshot, and refuses one that does not follow it. */
function store() {
  const kept = { snapshot: undefined };
  kept.onCheckpoint = async (snapshot) => {
    await drain();
    if (snapshot.revision !== (kept.snapshot?.revision ?? 0) + 1) throw new Error('conflict');
    kept.snapshot = JSON.parse(JSON.stringify(snapshot));
  };
  return kept;
}

test.each([
  ['blocking', {}],
  ['background', { blocking: false }],
  ['hosted', { execute: undefined }],
])('a %s tool starts only once a restore would not start it again', async (_, own) => {
  const [kept, seen] = [store(), []];
  const start = () => seen.push(kept.snapshot) && never();
  const options = { tools: [{ name: 'a', execute: start, ...own }], onToolExecute: start };
  const { agent } = agentWith([calling('a'), 'Wait'], {
    ...options,
    onCheckpoint: kept.onCheckpoint,
  });
  track(agent.run('go'));
  while (seen.length === 0) await drain();
  const restored = agentWith(['Sorry'], { ...options, snapshot: seen[0] }).agent;
  await restored.resume();
  expect(seen).toHaveLength(1);
  expect(occurrences(restored.messages, 'may have taken effect')).toBe(1);
});

test('an answer, a pause, a result and a delivery are each kept', async () => {
  const [kept, job] = [store(), background('job')];
  const tools = [job, instant('pay', 'PAID', { needsApproval: true })];
  const turns = [calling('job', 'pay'), 'ANSWER', 'LAST'];
  const asyncTools = { autoContinue: false };
  const { agent } = agentWith(turns, { tools, asyncTools, onCheckpoint: kept.onCheckpoint });
  const restored = () => agentWith([], { tools, snapshot: kept.snapshot }).agent;
  await agent.run('go');
  expect(restored().getPendingApprovals()).toHaveLength(1);
  await agent.resume({ pay: yes });
  expect(restored().messages).toEqual(agent.messages);
  await job.finish('RESULT');
  await agent.idle();
  expect(restored().getPendingAsyncTools()).toMatchObject([{ result: 'RESULT' }]);
  await agent.continueWithAsyncResults();
  expect([restored().messages, restored().getPendingAsyncTools()]).toEqual([agent.messages, []]);
});

test('idle() resolves only once what it waited for is stored', async () => {
  const [job, slow, onCheckpoint] = [background('job'), held(), vi.fn()];
  const options = { tools: [job], onCheckpoint, asyncTools: { autoContinue: false } };
  const { agent } = agentWith([calling('job'), 'Wait'], options);
  await agent.run('go');
  const idle = track(agent.idle());
  onCheckpoint.mockImplementationOnce(slow);
  await job.finish('RESULT');
  expect(idle.state).toBe('pending');
  slow.calls[0].resolve();
  await drain();
  expect(idle.state).toBe('resolved');
});

test('one is in flight at a time, and changes meanwhile are merged', async () => {
  const [work, slow, onResult] = [manual('work'), held(), vi.fn()];
  const onCheckpoint = vi.fn();
  const calls = [...'abcd'].map((id) => call('work', id));
  const { agent } = agentWith([calling(...calls)], { tools: [work], onCheckpoint, onResult });
  track(agent.run('go'));
  await drain();
  onCheckpoint.mockImplementation(slow);
  for (const index of [0, 1, 2]) await work.finish('RESULT', index);
  expect(slow.calls).toHaveLength(1);
  slow.calls[0].resolve();
  await drain();
  expect(slow.calls.map(({ args }) => occurrences(args, 'RESULT'))).toEqual([1, 3]);
});

test('one that rejects is a hook failure, and the tool does not start', async () => {
  const [tool, onError] = [instant('a'), vi.fn()];
  const onCheckpoint = vi.fn(
    (snapshot) => occurrences(snapshot, 'toolCalls') && Promise.reject(failure),
  );
  const { agent } = agentWith([calling('a'), 'ok'], {
    tools: [tool],
    onCheckpoint,
    hooks: { onError },
  });
  await expect(agent.run('go')).rejects.toBe(failure);
  await drain();
  expect(tool.execute).not.toHaveBeenCalled();
  expect(onError.mock.calls).toMatchObject([[failure, { phase: 'onCheckpoint' }]]);
  expect(statuses(toolMessages(agent.messages))).toEqual(['skipped']);
  onCheckpoint.mockResolvedValue();
  expect((await agent.resume()).output_text).toBe('ok');
});

test('two replicas that get the same approval run the tool once', async () => {
  const kept = store();
  const options = {
    hooks: { onError() {} },
    tools: [instant('pay', 'PAID', { needsApproval: true })],
    onCheckpoint: kept.onCheckpoint,
  };
  await agentWith([calling('pay')], options).agent.run('go');
  const replicas = [1, 2].map(
    () => agentWith(['Done'], { ...options, snapshot: kept.snapshot }).agent,
  );
  const outcomes = await Promise.allSettled(replicas.map((agent) => agent.resume({ pay: yes })));
  expect(statuses(outcomes)).toEqual(['fulfilled', 'rejected']);
  expect(options.tools[0].execute).toHaveBeenCalledOnce();
  expect(pluck(toolMessages(kept.snapshot.messages), 'content')).toEqual(['PAID']);
});

test('settle rejects while its outcome cannot be stored, so that the sender tries again', async () => {
  const onCheckpoint = vi.fn();
  const tools = [{ name: 'job', execute: (_, ctx) => ctx.defer() }];
  const options = {
    tools,
    onCheckpoint,
    asyncTools: { autoContinue: false },
    hooks: { onError() {} },
  };
  const { agent } = agentWith([calling('job'), 'Wait'], options);
  await agent.run('go');
  onCheckpoint.mockRejectedValue(failure);
  await expect(agent.settle('job', { result: 'RESULT' })).rejects.toBe(failure);
  onCheckpoint.mockReset();
  await agent.settle('job', { result: 'RESULT' });
  expect(occurrences(onCheckpoint.mock.lastCall ?? [], 'RESULT')).toBe(1);
});

test('an abort ends the wait for one', async () => {
  const [tool, onCheckpoint] = [instant('a'), held()];
  const { agent } = agentWith([calling('a')], { tools: [tool], onCheckpoint });
  const run = track(agent.run('go'));
  await drain();
  agent.abort(failure);
  await drain();
  expect(run.error).toBe(failure);
  onCheckpoint.calls[0].resolve();
  await advance(1000);
  expect(tool.execute).not.toHaveBeenCalled();
  expectValidHistory(agent.messages);
});

test('an abort ends the wait for one between turns too', async () => {
  const onCheckpoint = (snapshot) => occurrences(snapshot, 'RESULT') && never();
  const { agent } = agentWith([calling('a')], { tools: [instant('a', 'RESULT')], onCheckpoint });
  const run = track(agent.run('go'));
  await drain();
  agent.abort(failure);
  await drain();
  expect(run.error).toBe(failure);
});

test('what a failed model call takes back is taken back in the store too', async () => {
  const [kept, job] = [store(), background('job')];
  const options = {
    tools: [job],
    onCheckpoint: kept.onCheckpoint,
    asyncTools: { autoContinue: false },
  };
  const slow = held();
  const { agent } = agentWith([calling('job'), 'Wait', slow], options);
  await agent.run('go');
  const run = agent.run('UNANSWERED');
  await job.finish('RESULT');
  slow.calls[0].reject(failure);
  await expect(run).rejects.toBe(failure);
  await agent.idle();
  expect(['UNANSWERED', 'RESULT'].map((text) => occurrences(kept.snapshot, text))).toEqual([0, 1]);
});

test('an answer is kept though a result was saved while the model wrote it', async () => {
  const [job, slow, onCheckpoint] = [background('job'), held(), vi.fn()];
  const options = { tools: [job], onCheckpoint, asyncTools: { autoContinue: false } };
  const run = agentWith([calling('job'), slow], options).agent.run('go');
  await job.finish('RESULT');
  slow.calls[0].resolve({ text: 'ANSWER' });
  await run;
  expect(occurrences(onCheckpoint.mock.lastCall, 'ANSWER')).toBe(1);
});

test('a pause is kept though needsApproval was slow to ask for it', async () => {
  const [needsApproval, onCheckpoint] = [held(), vi.fn()];
  const tools = [instant('pay', 'PAID', { needsApproval })];
  const run = agentWith([calling('pay')], { tools, onCheckpoint }).agent.run('go');
  await drain();
  needsApproval.calls[0].resolve(true);
  await run;
  const restored = agentWith([], { tools, snapshot: onCheckpoint.mock.lastCall[0] }).agent;
  expect(restored.getPendingApprovals()).toHaveLength(1);
});

test('results are stored before the model is asked again, and a failure there fails the run', async () => {
  const onError = vi.fn();
  const onCheckpoint = (snapshot) =>
    occurrences(snapshot, 'RESULT') && drain().then(throwing(failure));
  const options = { tools: [instant('a', 'RESULT')], onCheckpoint, hooks: { onError } };
  const { agent, requests } = agentWith([calling('a'), 'ok'], options);
  await expect(agent.run('go')).rejects.toBe(failure);
  expect(requests).toHaveLength(1);
  expect(onError.mock.calls[0]).toMatchObject([failure, { phase: 'onCheckpoint' }]);
});

test('one that rejects between runs goes to onError, and its revision is offered again', async () => {
  const [onCheckpoint, onError] = [vi.fn().mockRejectedValueOnce(failure), vi.fn()];
  const { agent } = agentWith([], { onCheckpoint, hooks: { onError } });
  for (const content of ['one', 'two']) {
    agent.setMessages([{ role: 'user', content }]);
    await drain();
  }
  expect(onError.mock.calls).toMatchObject([[failure, { phase: 'onCheckpoint' }]]);
  expect(onCheckpoint.mock.calls.flat()).toMatchObject([
    { revision: 1, messages: [{ content: 'one' }] },
    { revision: 1, messages: [{ content: 'two' }] },
  ]);
});

test('destroy saves what was still to be saved, and nothing of its own clearing up', async () => {
  const [job, onCheckpoint] = [background('job'), vi.fn()];
  const { agent } = agentWith([calling('job'), 'Wait'], { tools: [job], onCheckpoint });
  await agent.run('go');
  agent.on('async:tool:complete', () => agent.destroy());
  await job.finish('RESULT');
  expect(occurrences(onCheckpoint.mock.lastCall, 'RESULT')).toBe(1);
});

test.each([
  ['defers', true, (run) => run.resolve(run.ctx.defer())],
  ['throws', false, (run) => run.reject(new Error('no job'))],
])('an early outcome for a tool that then %s is answered %s, once saved', async (_, taken, end) => {
  const [job, onCheckpoint] = [manual('job'), vi.fn()];
  const options = { tools: [job], onCheckpoint, asyncTools: { autoContinue: false } };
  const { agent } = agentWith([calling('job'), never], options);
  track(agent.run('Go'));
  await drain();
  const settled = track(agent.settle('job', { result: 'the answer' }));
  const repeated = track(agent.settle('job', { result: 'the answer' }));
  await drain();
  expect([settled.state, repeated.state]).toEqual(['pending', 'pending']);
  end(job.runs[0]);
  await drain();
  expect([settled.value, repeated.value]).toEqual([taken, false]);
  expect(occurrences(onCheckpoint.mock.lastCall, 'the answer')).toBe(Number(taken));
});

test('options that are a class instance keep their methods', async () => {
  class Options {
    #saved = [];
    model = () => ({ text: 'Hi' });
    onCheckpoint(snapshot) {
      this.#saved.push(snapshot);
    }
    get saved() {
      return this.#saved;
    }
  }
  const options = new Options();
  await Agent.create(options).run('Go');
  expect(options.saved.at(-1).messages).toHaveLength(2);
});

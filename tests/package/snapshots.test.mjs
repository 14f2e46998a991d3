import { Agent } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  advance,
  agentWith,
  background,
  call,
  calling,
  deliveries,
  drain,
  expectValidHistory,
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
const stored = (agent) => JSON.parse(JSON.stringify(agent.snapshot()));

/** An agent with a result of each kind in an open batch, a queued result and a deferred call. */
async function busy() {
  const toModelOutput = () => 'shown';
  const tools = [
    instant('done', { hidden: 1 }, { toModelOutput }),
    { name: 'broken', execute: throwing(Object.assign(new Error('no'), { hidden: 1 })) },
    manual('slow'),
    instant('pay', 'paid', { needsApproval: true }),
    instant('queued', { hidden: 1 }, { blocking: false, toModelOutput }),
    background('job'),
    { name: 'remote', execute: (_, ctx) => ctx.defer({ ticket: 7 }) },
  ];
  const { agent } = agentWith([calling(...pluck(tools, 'name'))], { tools });
  track(agent.run('go', { context: { hidden: 1 } }));
  await drain();
  return { agent, tools };
}

test('a snapshot is plain JSON, without outputs, errors or the context', async () => {
  const { agent } = await busy();
  const snapshot = agent.snapshot();
  expect(JSON.parse(JSON.stringify(snapshot))).toStrictEqual(snapshot);
  expect(snapshot).toMatchObject({ version: 1, revision: expect.any(Number) });
  expect([occurrences(snapshot, 'shown'), occurrences(snapshot, 'hidden')]).toEqual([2, 0]);
});

test('the revision rises with each change, across restores too', async () => {
  const { agent } = agentWith(['one']);
  const revisions = [agent.snapshot().revision];
  await agent.run('go');
  revisions.push(agent.snapshot().revision);
  const restored = agentWith(['two'], { snapshot: stored(agent) }).agent;
  expect(restored.snapshot()).toEqual(agent.snapshot());
  await restored.run('more');
  revisions.push(restored.snapshot().revision);
  restored.setMessages([]);
  revisions.push(restored.snapshot().revision);
  expect(revisions).toEqual([...new Set(revisions)].toSorted((a, b) => a - b));
});

test('a snapshot is a copy, which its holder may change', async () => {
  const { agent } = agentWith([], { messages: [{ role: 'user', content: 'hi' }] });
  agent.snapshot().messages[0].content = 'changed';
  expect(agent.snapshot().messages).toEqual([{ role: 'user', content: 'hi' }]);
});

describe('a restored agent', () => {
  test('starts nothing, and then goes on without running anything twice', async () => {
    const { agent, tools } = await busy();
    const snapshot = stored(agent);
    agent.destroy();
    const onCheckpoint = vi.fn();
    const restored = agentWith(['Wait', 'Done'], { tools, snapshot, onCheckpoint });
    await advance(10_000);
    expect([restored.requests, onCheckpoint.mock.calls, vi.getTimerCount()]).toEqual([[], [], 0]);
    expect(pluck(restored.agent.getPendingApprovals(), 'toolName')).toEqual(['pay']);

    await restored.agent.resume({ pay: yes });
    await restored.agent.settle('remote', { result: 'REMOTE' });
    await restored.agent.idle();
    const { messages } = restored.agent;
    expectValidHistory(messages);
    expect(statuses(toolMessages(messages)).join(' ')).toBe(
      'success error cancelled success running running running',
    );
    expect(deliveries(messages)).toEqual([
      expect.stringMatching(
        /"queued" completed:\nshown\n\nTool "job" failed:\n.*may have taken effect/,
      ),
      expect.stringContaining('REMOTE'),
    ]);
    expect(
      [tools[0].execute.mock.calls, tools[2].runs, tools[5].runs].map(({ length }) => length),
    ).toEqual([1, 1, 1]);
  });

  test('runs exactly what was put up for approval', async () => {
    const parameters = z.object({ cents: z.number().transform((euros) => euros * 100) });
    const tools = [instant('pay', 'paid', { needsApproval: true, parameters })];
    const hooks = { onBeforeToolCall: vi.fn(() => ({ args: { cents: 2 } })) };
    const { agent } = agentWith([calling(call('pay', 'pay', { cents: 9 }))], { tools, hooks });
    const { pendingApprovals } = await agent.run('go');
    const restored = agentWith(['Done'], { tools, hooks, snapshot: stored(agent) }).agent;
    expect(restored.getPendingApprovals()).toEqual(pendingApprovals);
    await restored.resume({ pay: yes });
    expect(tools[0].execute.mock.calls).toMatchObject([[{ cents: 200 }, {}]]);
    expect(hooks.onBeforeToolCall).toHaveBeenCalledOnce();
  });

  test.each([
    ['what was shown', undefined, { amount: 5n, reference: 1 }],
    ["the approver's edit", { amount: 1, reference: 9 }, { amount: 1n, reference: 9 }],
  ])('runs %s, though a default comes out differently now', async (_, args, expected) => {
    let made = 0;
    const shape = z.object({
      amount: z.number().transform(BigInt),
      reference: z.number().optional(),
    });
    const parameters = shape.transform((given) => ({ reference: ++made, ...given }));
    const tools = [instant('pay', 'paid', { needsApproval: true, parameters })];
    let { agent } = agentWith([calling(call('pay', 'pay', { amount: 5 }))], { tools });
    await agent.run('go');
    for (let restarts = 0; restarts < 2; restarts++) {
      ({ agent } = agentWith(['Done'], { tools, snapshot: stored(agent) }));
      await agent.resume();
    }
    await agent.resume({ pay: { ...yes, args } });
    expect(tools[0].execute.mock.calls).toMatchObject([[expected, {}]]);
  });

  test('answers for a paused call whose tool is gone', async () => {
    const { agent } = await busy();
    const restored = agentWith(['Done'], { snapshot: stored(agent) }).agent;
    await restored.resume({ pay: yes });
    expect(toolMessages(restored.messages)[3]).toMatchObject({ toolName: 'pay', status: 'error' });
  });

  test('delivers once what a lost model call was carrying', async () => {
    const job = background('job');
    const { agent } = agentWith([calling('job'), 'Wait', never], { tools: [job] });
    await agent.run('go');
    await job.finish('RESULT');
    const restored = agentWith(['Done'], { tools: [job], snapshot: stored(agent) });
    expect((await restored.agent.resume()).output_text).toBe('Done');
    expect(occurrences(restored.requests[0].messages, 'RESULT')).toBe(1);
  });

  test('from a snapshot of any moment has one result a call, and runs none again', async () => {
    const conversation = (snapshot) => {
      const ran = [];
      const execute = (_, { toolCallId }) =>
        ran.push(toolCallId) && new Promise((end) => setTimeout(end, 5, `<${toolCallId}>`));
      const tools = [
        { name: 'now', execute, lock: 'k' },
        { name: 'job', execute, blocking: false },
      ];
      const calls = [call('now', 'a'), call('job', 'b'), call('now', 'c'), call('job', 'd')];
      const model = ({ messages }) => (messages.length === 1 ? calling(...calls) : { text: 'ok' });
      return {
        ran,
        agent: Agent.create({ model, tools, snapshot, asyncTools: { concurrency: 1 } }),
      };
    };
    const { agent, ran } = conversation();
    const moments = [];
    const save = () => moments.push({ snapshot: stored(agent), ran: [...ran] });
    const types = [
      'tool:call',
      'tool:start',
      'tool:result',
      'async:tool:started',
      'async:tool:complete',
      'async:results:injected',
      'text:delta',
      'execution:complete',
    ];
    for (const type of types) agent.on(type, save);
    agent.run('go');
    for (let ms = 0; ms < 12; ms++) await advance(1).then(save);
    expect(moments.length).toBeGreaterThan(25);

    for (const moment of moments) {
      const restored = conversation(moment.snapshot);
      const run = track(
        restored.agent
          .resume()
          .then(() => restored.agent.run('and?'))
          .then(() => restored.agent.idle()),
      );
      await advance(1000);
      const { messages } = restored.agent;
      expect(run.state).toBe('resolved');
      expectValidHistory(messages);
      expect(restored.ran.filter((id) => moment.ran.includes(id))).toEqual([]);
      const placeholders = toolMessages(messages).filter(({ status }) => status === 'running');
      expect(
        deliveries(messages)
          .join('\n')
          .match(/^Tool "job"/gm) ?? [],
      ).toHaveLength(placeholders.length);
      for (const id of 'abcd') {
        expect(occurrences(messages, `<${id}>`)).toBeGreaterThanOrEqual(
          occurrences(moment.snapshot, `<${id}>`),
        );
      }
    }
  });

  test('tells apart calls that had ended, were running and had not started', async () => {
    const tools = [instant('ended'), manual('slow', { lock: 'k' })];
    const turn = calling('ended', 'slow', call('slow', 'waiting'));
    const { agent } = agentWith([turn], { tools, hooks: { onAfterToolCall: never } });
    agent.run('go');
    await drain();
    const { messages } = agentWith([], { tools, snapshot: stored(agent) }).agent;
    expect(statuses(toolMessages(messages))).toEqual(['withheld', 'cancelled', 'skipped']);
  });

  test('lists as cancelled the background calls that were stopped or lost, started or not', async () => {
    const options = { tools: [background('job')], asyncTools: { concurrency: 1 } };
    const turn = calling(...['running', 'stopped', 'waiting'].map((id) => call('job', id)));
    const { agent } = agentWith([turn, 'Wait'], options);
    await agent.run('go');
    agent.cancelAsyncTool('stopped');
    const restore = (from) => agentWith([], { ...options, snapshot: stored(from) }).agent;
    for (const restored of [restore(agent), restore(restore(agent))]) {
      const pending = restored.getPendingAsyncTools();
      expect(pluck(pending, 'toolCallId')).toEqual(['stopped', 'running', 'waiting']);
      expect(statuses(pending)).toEqual(['cancelled', 'cancelled', 'cancelled']);
    }
  });

  test("gives a paused call what its schema makes of a hook's arguments", async () => {
    const parameters = z.object({ at: z.number().transform((ms) => new Date(ms)) });
    const tools = [instant('pay', 'paid', { needsApproval: true, parameters })];
    const hooks = { onBeforeToolCall: () => ({ args: { at: 2 } }) };
    const { agent } = agentWith([calling(call('pay', 'pay', { at: 1 }))], { tools, hooks });
    await agent.run('go');
    await agentWith(['Done'], { tools, snapshot: stored(agent) }).agent.resume({ pay: yes });
    expect(tools[0].execute.mock.calls[0][0]).toEqual({ at: new Date(2) });
  });
});

describe('a snapshot is refused, with the cause named, when', () => {
  const swap = (from, to) => (snapshot) => JSON.stringify(snapshot).replace(from, to);

  test.each([
    ['it is newer', (snapshot) => ({ ...snapshot, version: 2 }), /version.*2|newer/],
    ['it is newer, and of another shape', () => ({ version: 2 }), /newer/],
    ['it has no version', ({ version: _, ...rest }) => rest, /version/],
    ['it is null', () => null, /not an object/],
    ['its text is cut short', (snapshot) => JSON.stringify(snapshot).slice(0, -40), /JSON/],
    [
      'a message is missing',
      (snapshot) => ({ ...snapshot, messages: snapshot.messages.slice(1) }),
      /edited/,
    ],
    ['its open turn is missing', (snapshot) => ({ ...snapshot, messages: [] }), /open tool calls/],
    ['a result was edited', swap('shown', 'other'), /edited/],
    ["a deferred call's data was edited", swap('"ticket":7', '"ticket":8'), /edited/],
    ['a status is unknown', swap('"success"', '"perfect"'), /call done|perfect/],
  ])('%s', async (_, damage, cause) => {
    const { agent, tools } = await busy();
    expect(() => agentWith([], { tools, snapshot: damage(stored(agent)) })).toThrow(cause);
  });

  test('any one field is gone', async () => {
    const { agent, tools } = await busy();
    const snapshot = stored(agent);
    const visit = (node) => {
      for (const [key, value] of Object.entries(node)) {
        delete node[key];
        expect(() => agentWith([], { tools, snapshot }), key).toThrow(
          /snapshot cannot be restored/,
        );
        node[key] = value;
        if (value && typeof value === 'object') visit(value);
      }
    };
    visit(snapshot);
    // Putting each field back changed their order, as some databases do.
    expect(agentWith([], { tools, snapshot }).agent.messages).toEqual(agent.messages);
  });
});

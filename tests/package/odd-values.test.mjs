// An exception that crossed the engine's frames would lose a result or wedge the conversation.

import { format } from 'node:util';
import { Agent } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import { oddValues } from './odd-values.mjs';
import {
  advance,
  agentWith,
  call,
  calling,
  expectValidHistory,
  instant,
  statuses,
  throwing,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const standard = (validate) => ({
  '~standard': { version: 1, vendor: 'test', validate, jsonSchema: { input: () => ({}) } },
});

/** Where a callback can go, as the tool's options and the agent's. */
const places = {
  execute: (execute) => [{ execute }],
  'a background execute': (execute) => [{ execute, blocking: false }],
  'a schema': (validate) => [{ parameters: standard(validate) }],
  lock: (lock) => [{ lock }],
  needsApproval: (needsApproval) => [{ needsApproval }, { hooks: { onApproval() {} } }],
  toModelOutput: (toModelOutput) => [{ toModelOutput }],
  onBeforeToolCall: (onBeforeToolCall) => [{}, { hooks: { onBeforeToolCall } }],
  onApproval: (onApproval) => [{ needsApproval: true }, { hooks: { onApproval } }],
  onAfterToolCall: (onAfterToolCall) => [{}, { hooks: { onAfterToolCall } }],
  onBeforeModelCall: (onBeforeModelCall) => [{}, { hooks: { onBeforeModelCall } }],
  onError: (onError) => [{}, { hooks: { onError, onAfterToolCall: throwing('hook') } }],
  onResult: (onResult) => [{}, { onResult }],
  onToolExecute: (onToolExecute) => [{ execute: undefined }, { onToolExecute }],
  "the host's resolve": (give) => [
    { execute: undefined },
    { onToolExecute: ({ resolve }) => resolve([give()]) },
  ],
  onCheckpoint: (onCheckpoint) => [{}, { onCheckpoint }],
  defer: (give) => [{ execute: (_, ctx) => ctx.defer(give()) }, { onCheckpoint() {} }],
  'the model': (first) => [{}, {}, first],
  "a call's arguments": (give) => [
    { needsApproval: true },
    { onCheckpoint() {} },
    () => calling(call('a', 'a', { x: give() })),
  ],
};

const ways = {
  returns: (make) => make,
  throws: (make) => () => throwing(make())(),
  'rejects with': (make) => () => Promise.reject(make()),
};

/** Runs a conversation to its end, and then checks that the agent can hold another. */
async function expectSurvival(own, options, first = () => calling('a')) {
  const model = vi.fn(() => ({ text: 'ok' })).mockImplementationOnce(first);
  const agent = Agent.create({ model, tools: [instant('a', 1, own)], ...options });
  for (const input of ['first', 'second']) {
    const run = track(agent.run(input).then(() => agent.idle()));
    await advance(1_000_000);
    expect(run.state).not.toBe('pending');
  }
  expectValidHistory(agent.messages);
  expect(() => agentWith([], { snapshot: JSON.stringify(agent.snapshot()) })).not.toThrow();
  expect(vi.getTimerCount()).toBe(0);
}

describe.each(Object.entries(places))('an agent survives when %s', (_, place) => {
  test.each(Object.entries(ways))('%s an odd value', async (_, way) => {
    // Formats as the real one does, which can throw.
    const log = vi.spyOn(console, 'error').mockImplementation(format);
    for (const [name, make] of Object.entries(oddValues)) {
      await expectSurvival(...place(vi.fn().mockImplementationOnce(way(make)))).catch((error) => {
        throw new Error(`With ${name}`, { cause: error });
      });
    }
    log.mockRestore();
  });
});

test.each(Object.entries(oddValues))(
  '%s that is thrown is passed on untouched',
  async (_, make) => {
    const odd = make();
    const onResult = vi.fn();
    const tools = [{ name: 'a', execute: throwing(odd) }];
    const hooks = { onBeforeModelCall: ({ iteration }) => iteration > 0 && throwing(odd)() };
    const run = track(agentWith([calling('a')], { tools, hooks, onResult }).agent.run('go'));
    await advance(0);
    const [{ status, content, error }] = onResult.mock.calls[0];
    expect([status, content]).toEqual(['error', expect.stringMatching(/^Error: ./)]);
    expect([error === odd, run.state, run.error === odd]).toEqual([true, 'rejected', true]);
  },
);

describe('an agent survives', () => {
  test('an onResult that spoils the result', async () => {
    const onResult = (result) =>
      Object.assign(result, { content: Object.create(null), media: [null] });
    await expectSurvival({}, { onResult, onCheckpoint() {} });
  });

  test('a tool that ties its arguments in a knot', async () => {
    const execute = (args) => {
      args.self = args;
      return new Promise((resolve) => setTimeout(resolve, 9));
    };
    const hooks = { onApproval: () => ({ approved: true }) };
    const tools = [{ name: 'a', execute, needsApproval: true, backgroundAfterMs: 1 }];
    const { agent } = agentWith([calling('a'), 'Wait', 'Done'], { tools, hooks });
    agent.on('async:tool:started', () => {});
    const run = track(agent.run('go').then(() => agent.idle()));
    await advance(1000);
    expect(run).toMatchObject({ value: { output_text: 'Done' } });
  });

  test('media in the wrong kind of array', async () => {
    const media = [{ mediaType: 'audio/L16', data: new Int16Array([-1, 300]) }];
    await expectSurvival({ toModelOutput: () => ({ media }) }, { hooks: { onError() {} } });
  });

  test.each([1000, 2000, 3000, 4000, 6000, 8000, 100_000])(
    'valid arguments %i deep',
    async (depth) => {
      const deep = `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
      const turn = calling(call('a', 'deep', deep), 'a');
      const { agent } = agentWith([turn, 'ok'], {
        tools: [instant('a')],
        onCheckpoint: JSON.stringify,
      });
      await agent.run('go');
      expect(statuses(toolMessages(agent.messages))[1]).toBe('success');
    },
  );
});

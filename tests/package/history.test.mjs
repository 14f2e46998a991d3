import { describe, expect, test, vi } from 'vitest';
import {
  agentWith,
  call,
  calling,
  drain,
  expectValidHistory,
  instant,
  never,
  pluck,
  statuses,
  throwing,
  toolMessages,
} from './support.mjs';

const user = { role: 'user', content: 'hi' };
const asks = { role: 'assistant', content: '', ...calling('a') };
const answer = { role: 'tool', toolCallId: 'a', toolName: 'a', status: 'success', content: '1' };

describe('the history', () => {
  test('is read-only', async () => {
    const { agent } = agentWith(['ok'], { messages: [user, asks, answer] });
    await agent.resume();
    expect(() => agent.messages.push(user)).toThrow(TypeError);
    expect(() => Object.assign(agent.messages[1].toolCalls[0].arguments, { n: 1 })).toThrow(
      TypeError,
    );
    expect(Object.isFrozen(asks)).toBe(false);
  });

  test.each(['{"a":["\\ud83d"]}', '{"a":["\ud83d"]}', { a: ['\ud83d'] }])(
    'holds no half of a surrogate pair from the arguments %j',
    async (args) => {
      const { agent } = agentWith([calling(call('a', 'a', args)), 'ok'], { tools: [instant('a')] });
      await agent.run('go');
      expect(agent.messages[1].toolCalls[0].arguments).toEqual({ a: ['\ufffd'] });
    },
  );

  test('is not changed by a tool that changes its arguments', async () => {
    const tools = [{ name: 'a', execute: ({ list }) => list.pop() }];
    const { agent } = agentWith([calling(call('a', 'a', { list: [1] })), 'ok'], { tools });
    await agent.run('go');
    expect(agent.messages[1].toolCalls[0].arguments).toEqual({ list: [1] });
  });

  test('is not changed by a model that changes its request', async () => {
    const model = ({ messages }) => {
      Reflect.set(messages[0], 'content', 'changed');
      Reflect.set(messages, 'length', 0);
      return { text: 'ok' };
    };
    const { agent } = agentWith([model]);
    await agent.run('go');
    expect(pluck(agent.messages, 'content')).toEqual(['go', 'ok']);
  });

  test('keeps provider data and extra fields for the next request', async () => {
    const providerParts = [{ type: 'reasoning', text: 'Hm', signature: 'c2ln' }];
    const first = agentWith([{ text: 'ok', providerParts }], { messages: [{ ...user, id: 7 }] });
    await first.agent.resume();
    const second = agentWith(['more'], {
      messages: JSON.parse(JSON.stringify(first.agent.messages)),
    });
    await second.agent.run('go on');
    expect(second.requests[0].messages).toMatchObject([{ id: 7 }, { providerParts }, {}]);
  });

  test('holds no half of a surrogate pair from the user or the model', async () => {
    const { agent } = agentWith(['a\ud83d', 'ok']);
    await agent.run('b\ud83d');
    await agent.run([{ type: 'text', text: 'c\ud83d' }]);
    const contents = ['b\ufffd', 'a\ufffd', [{ type: 'text', text: 'c\ufffd' }], 'ok'];
    expect(pluck(agent.messages, 'content')).toEqual(contents);
  });

  test('holds the whole of a large file', async () => {
    const { agent } = agentWith(['ok']);
    const data = Buffer.alloc(100_000, 'toolrun');
    await agent.run([{ mediaType: 'image/png', data }]);
    expect(agent.messages[0].content[0].data).toBe(data.toString('base64'));
  });

  test('stays in a request as it was when the model was asked', async () => {
    const model = vi.fn(() => ({ text: 'ok' })).mockRejectedValueOnce(new Error('failed'));
    const { agent } = agentWith([], { model });
    await expect(agent.run('lost')).rejects.toThrow('failed');
    await agent.run('go');
    const asked = model.mock.calls.map(([{ messages }]) => pluck(messages, 'content'));
    expect(asked).toEqual([['lost'], ['go']]);
  });
});

describe('setMessages', () => {
  test('replaces the history, whose ids then count as taken', async () => {
    const { agent } = agentWith(['old', calling('a'), 'ok'], { tools: [instant('a')] });
    await agent.run('old');
    agent.setMessages([user, asks, answer]);
    await agent.run('new');
    expect(agent.messages.slice(0, 3)).toEqual([user, asks, answer]);
    expectValidHistory(agent.messages);
  });

  test.each([
    ['a call with no result', [user, asks]],
    ['a call with no result before the next message', [user, asks, user]],
    ['a result with no call', [user, answer]],
    ['two results for a call', [user, asks, answer, answer]],
    ['a result that comes late', [user, asks, user, answer]],
  ])('refuses %s', (_, messages) => {
    const { agent } = agentWith([], { messages: [user] });
    expect(() => agent.setMessages(messages)).toThrow(/"a"/);
    expect(agent.messages).toEqual([user]);
    expect(() => agentWith([], { messages })).toThrow(/"a"/);
  });

  test('is refused during a run', async () => {
    const { agent } = agentWith([never]);
    agent.run('go');
    await drain();
    expect(() => agent.setMessages([])).toThrow(/run/);
  });

  test('makes of loose messages a read-only history that a provider accepts', () => {
    const { agent } = agentWith([], { messages: [user, user] });
    expect(agent.messages).toHaveLength(2);
    const written = { ...asks, ...calling(call('a', 'a', '{"n":1}')) };
    agent.setMessages([user, written, { ...answer, content: '' }, written, answer]);
    expectValidHistory(agent.messages);
    expect(agent.messages[1].toolCalls[0].arguments).toEqual({ n: 1 });
    expect(agent.messages.every(Object.isFrozen)).toBe(true);
  });
});

describe('onBeforeModelCall', () => {
  test('changes one call only', async () => {
    const changes = {
      messages: [user],
      instructions: 'Now',
      activeTools: ['b'],
      toolChoice: 'required',
    };
    const onBeforeModelCall = vi.fn().mockResolvedValueOnce(changes);
    const { agent, requests } = agentWith([{ ...calling('b'), usage: { inputTokens: 3 } }, 'ok'], {
      instructions: 'Always',
      tools: [instant('a'), instant('b')],
      hooks: { onBeforeModelCall },
    });
    await agent.run('go', { context: 'ann' });
    expect(requests).toMatchObject([
      { messages: [user], instructions: 'Now', tools: [{ name: 'b' }], toolChoice: 'required' },
      {
        messages: [{ content: 'go' }, {}, {}],
        instructions: 'Always',
        tools: [{}, {}],
        toolChoice: undefined,
      },
    ]);
    expect(onBeforeModelCall.mock.calls).toMatchObject([
      [{ iteration: 0, context: 'ann', messages: [{ content: 'go' }], usage: { inputTokens: 0 } }],
      [{ iteration: 1, usage: { inputTokens: 3 } }],
    ]);
  });

  test('keeps a tool that is not active from running, in that turn only', async () => {
    const tools = [instant('read'), instant('erase')];
    const hooks = { onBeforeModelCall: vi.fn().mockReturnValueOnce({ activeTools: ['read'] }) };
    const { agent } = agentWith([calling('erase'), calling('erase'), 'ok'], { tools, hooks });
    await agent.run('go');
    expect(statuses(toolMessages(agent.messages))).toEqual(['error', 'success']);
    expect(tools[1].execute).toHaveBeenCalledOnce();
  });

  test('that throws fails the run, and the input is taken back', async () => {
    const error = new Error('over budget');
    const hooks = { onBeforeModelCall: throwing(error), onError: vi.fn() };
    const { agent } = agentWith([], { hooks });
    await expect(agent.run('go')).rejects.toBe(error);
    expect(hooks.onError).toHaveBeenCalledOnce();
    expect(agent.messages).toEqual([]);
  });
});

test("a model that edits a tool's schema does not edit another agent's", async () => {
  const tools = [instant('a', 1, { parameters: { type: 'object' } })];
  const strict = (request) => ({
    text: `${Reflect.set(request.tools[0].parameters, 'title', 'x')}`,
  });
  await agentWith([strict], { tools }).agent.run('go');
  expect(agentWith([], { tools }).agent.definitions()[0].parameters).not.toHaveProperty('title');
});

describe('a value nested too deeply', () => {
  const nested = (levels) => JSON.parse(`${'['.repeat(levels)}${']'.repeat(levels)}`);

  test.each([1100, 20_000])('is refused wherever it enters, at %i levels', async (levels) => {
    const extra = nested(levels);
    const turns = [{ text: 'Hi', providerParts: extra }, 'Fine'];
    const { agent } = agentWith(turns, { onCheckpoint() {} });
    await expect(agent.run([{ type: 'text', text: 'Hi', extra }])).rejects.toThrow(/levels deep/);
    await expect(agent.run('Hi')).rejects.toThrow(/levels deep/);
    for (const role of ['user', 'assistant']) {
      expect(() => agent.setMessages([{ role, content: 'Hi', extra }])).toThrow(/levels deep/);
    }
    expect((await agent.run('Hi')).output_text).toBe('Fine');
  });

  test('leaves room for the deepest arguments', async () => {
    const turns = [calling(call('a', 'a', { deep: nested(999) })), 'Done'];
    const { agent } = agentWith(turns, { tools: [instant('a')] });
    await agent.run('Go');
    const restored = agentWith([], { snapshot: agent.snapshot() }).agent;
    expect(statuses(toolMessages(restored.messages))).toEqual(['success']);
  });
});

test("a part's own fields are copied into the history", async () => {
  const providerOptions = { cache: true };
  const { agent } = agentWith(['Hi']);
  await agent.run([{ type: 'text', text: 'Hi', providerOptions }]);
  const [part] = agent.messages[0].content;
  providerOptions.cache = false;
  expect(part.providerOptions).toEqual({ cache: true });
});

test('half of a surrogate pair in the name of an argument stays out of the history', async () => {
  const turns = [calling(call('a', 'a', '{"x\\ud83d":1}')), 'Done'];
  const { agent } = agentWith(turns, { tools: [instant('a')] });
  await agent.run('Go');
  expect(agent.messages[1].toolCalls[0].arguments).toEqual({ 'x\ufffd': 1 });
});

import { MockLanguageModelV4 } from 'ai/test';
import { Agent } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import { provider, start } from './providers.mjs';
import { say } from './wire.mjs';

const tools = [{ name: 'look', execute: () => 'ok' }];
const call = (id, more) => ({ id, name: 'look', json: '{"q":1}', ...more });
const first = { reasoning: 'First 🤔 this. ', signature: 'sig+1/=' };
const second = { reasoning: 'Then that.', signature: 'sig+2/=' };

const thinking = ({ reasoning, signature }) => ({
  type: 'thinking',
  thinking: reasoning,
  signature,
});
const toolUse = (id) => ({ type: 'tool_use', id, name: 'look', input: { q: 1 } });

const encrypted = (name) => ({
  name,
  modelOptions: { providerOptions: { openai: { store: false } } },
  blocks: [first, call('a'), second, call('b')],
  sent: (request) => request.input.slice(1, 5),
  expected: [
    [first, 'a'],
    [second, 'b'],
  ].flatMap(([{ reasoning, signature }, call_id]) => [
    {
      type: 'reasoning',
      encrypted_content: signature,
      summary: [{ type: 'summary_text', text: reasoning }],
    },
    { type: 'function_call', call_id, arguments: '{"q":1}' },
  ]),
});

describe.each([
  {
    name: 'Anthropic',
    blocks: [first, { text: 'Looking.' }, call('a'), { redacted: 'opaque' }, second, call('b')],
    sent: (request) => request.messages[1].content,
    expected: [
      thinking(first),
      { type: 'text', text: 'Looking.' },
      toolUse('a'),
      { type: 'redacted_thinking', data: 'opaque' },
      thinking(second),
      toolUse('b'),
    ],
  },
  encrypted('OpenAI Responses'),
  encrypted('OpenAI v3 Responses'),
  {
    name: 'OpenAI Responses',
    blocks: [first, call('a')],
    sent: (request) => request.input.slice(1, 3),
    expected: [
      { type: 'item_reference', id: `item_${first.signature}` },
      { type: 'function_call', call_id: 'a' },
    ],
  },
  {
    name: 'OpenAI-compatible',
    blocks: [first, call('a', { signature: 'thought' })],
    sent: (request) => request.messages[1],
    expected: {
      reasoning_content: first.reasoning,
      tool_calls: [{ id: 'a', extra_content: { google: { thought_signature: 'thought' } } }],
    },
  },
])('$name (%#)', ({ name, blocks, modelOptions, sent, expected }) => {
  test('gets its reasoning back unchanged and in order, also after a snapshot', async () => {
    const turns = [{ blocks }, say('Done.'), say('Again.')];
    const { agent, create, requests } = await start(provider(name), turns, { tools, modelOptions });
    await agent.run('Go');
    expect(agent.messages[1].reasoning).toBe(blocks.map((block) => block.reasoning).join(''));
    expect(sent(requests[1])).toMatchObject(expected);

    await create({ snapshot: JSON.stringify(agent.snapshot()) }).run('More');
    expect(sent(requests[2])).toEqual(sent(requests[1]));
  });
});

test('a block of white space is not sent back to Anthropic, which refuses it', async () => {
  const turns = [{ blocks: [first, { text: '\n\n' }, call('a')] }, say('Done.')];
  const { agent, requests } = await start(provider('Anthropic'), turns, { tools });
  await agent.run('Go');
  expect(requests[1].messages[1].content).toEqual([thinking(first), toolUse('a')]);
});

test('text that a hook edits is sent as edited, between the reasoning and the calls', async () => {
  const turns = [{ blocks: [first, { text: 'The PIN is 1234.' }, call('a')] }, say('Done.')];
  const redact = (message) => ({ ...message, content: message.content.replace('1234', '…') });
  const { agent, requests } = await start(provider('Anthropic'), turns, {
    tools,
    hooks: { onBeforeModelCall: ({ messages }) => ({ messages: messages.map(redact) }) },
  });
  await agent.run('Go');
  expect(requests[1].messages[1].content).toEqual([
    thinking(first),
    { type: 'text', text: 'The PIN is ….' },
    toolUse('a'),
  ]);
});

describe('of what the specification lets any provider stream', () => {
  /** Streams these parts in each turn, and never closes the stream. */
  async function streaming(parts) {
    const finishReason = { unified: 'stop', raw: 'stop' };
    const finish = { type: 'finish', finishReason, usage: { inputTokens: {}, outputTokens: {} } };
    const start = (stream) => {
      for (const part of [...parts, finish]) stream.enqueue(part);
    };
    const cancel = vi.fn();
    const doStream = async () => ({ stream: new ReadableStream({ start, cancel }) });
    const model = new MockLanguageModelV4({ doStream });
    const agent = Agent.create({ model, tools, maxIterations: 1 });
    for (const input of ['Go', 'More']) await agent.run(input);
    return { agent, cancel, sentBack: model.doStreamCalls[1].prompt[1].content };
  }

  test('blocks of every kind go back, each with all of its data', async () => {
    const thought = (text) => [
      { type: 'reasoning-start', id: '0', providerMetadata: { p: { item: text } } },
      { type: 'reasoning-delta', id: '0', delta: text },
      { type: 'reasoning-end', id: '0', providerMetadata: { p: { signature: text } } },
    ];
    const file = { type: 'file', mediaType: 'image/png', data: { type: 'data', data: 'AQID' } };
    const custom = { type: 'custom', kind: 'p.summary' };
    const text = { type: 'text-delta', id: '1', delta: 'Here' };
    const { sentBack } = await streaming([...thought('a'), ...thought('b'), custom, file, text]);
    const signed = (text) => ({
      type: 'reasoning',
      text,
      providerOptions: { p: { item: text, signature: text } },
    });
    expect(sentBack).toEqual([
      signed('a'),
      signed('b'),
      custom,
      file,
      { type: 'text', text: 'Here' },
    ]);
  });

  test('a call that the provider ran itself is not run again', async () => {
    const part = {
      type: 'tool-call',
      toolCallId: 'a',
      toolName: 'look',
      input: '{}',
      providerExecuted: true,
    };
    const { agent } = await streaming([part]);
    expect(agent.messages.filter(({ role }) => role === 'tool')).toEqual([]);
  });

  test('a stream that stays open after its finish is let go', async () => {
    expect((await streaming([])).cancel).toHaveBeenCalledTimes(2);
  });
});

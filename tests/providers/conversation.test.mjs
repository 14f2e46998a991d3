import { LLMock } from '@copilotkit/aimock';
import { Agent } from 'toolrun';
import { describe, expect, onTestFinished, test } from 'vitest';
import { gate, provider, providers, start } from './providers.mjs';
import { say } from './wire.mjs';

const PLACEHOLDER =
  'Tool analyze is executing asynchronously. The result will be delivered in a follow-up message.';
const RESULTS = `[Async Tool Results]
Tool "analyze" (call_b) completed:
{"score":42}

Process these results and continue.`;
const CITY = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };

/** Holds one conversation with aimock, which journals every API's requests in Chat's shape. */
async function converse(connect) {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  mock.onMessage('[Async Tool Results]', { content: 'The score is 42.' });
  mock.onToolResult('call_b', { content: 'It is sunny.' });
  mock.onMessage('Report', {
    toolCalls: [
      { id: 'call_a', name: 'weather', arguments: '{"city":"Oslo"}' },
      { id: 'call_b', name: 'analyze', arguments: '{}' },
    ],
  });
  await mock.start();
  onTestFinished(() => mock.stop());

  const analysis = gate();
  const agent = Agent.create({
    ...connect({ baseURL: `${mock.url}/v1`, apiKey: 'test' }),
    instructions: 'Be brief.',
    // Otherwise the Responses API is sent references to what it said, and not the words.
    modelOptions: { providerOptions: { openai: { store: false } } },
    tools: [
      { name: 'weather', parameters: CITY, execute: ({ city }) => `Sunny in ${city}` },
      { name: 'analyze', blocking: false, execute: () => analysis },
    ],
  });
  expect(await agent.run('Report')).toMatchObject({
    status: 'completed',
    output_text: 'It is sunny.',
    pendingAsyncTools: [{ toolCallId: 'call_b', status: 'running' }],
  });
  analysis.open({ score: 42 });
  expect((await agent.idle()).output_text).toBe('The score is 42.');

  const requests = mock.getRequests();
  expect(requests).toHaveLength(3);
  const { messages, tools } = requests[2].body;
  expect(tools.map((tool) => tool.function)).toMatchObject([
    { name: 'weather', parameters: CITY },
    { name: 'analyze', parameters: { type: 'object' } },
  ]);
  expect(messages.flatMap((message) => message.tool_calls ?? [])).toMatchObject([
    { id: 'call_a', function: { name: 'weather', arguments: '{"city":"Oslo"}' } },
    { id: 'call_b', function: { name: 'analyze', arguments: '{}' } },
  ]);
  expect(messages.filter((message) => !message.tool_calls)).toMatchObject([
    { content: 'Be brief.' },
    { role: 'user', content: 'Report' },
    { role: 'tool', tool_call_id: 'call_a', content: 'Sunny in Oslo' },
    { role: 'tool', tool_call_id: 'call_b', content: PLACEHOLDER },
    { role: 'assistant', content: 'It is sunny.' },
    { role: 'user', content: RESULTS },
  ]);
}

describe.each(providers)('$name', (provider) => {
  test('a blocking and a background tool', () => converse(provider.connect));

  test('streams deltas and sums usage', async () => {
    const turn = { blocks: [{ text: 'Looking.' }, { id: 'a', name: 'look', json: '{"q":1}' }] };
    const { agent } = await start(provider, [turn, say('Done.')], {
      tools: [{ name: 'look', execute: () => 'ok' }],
    });
    const events = [];
    for await (const event of agent.stream('Go')) events.push(event);
    const all = (type, field) => events.filter((e) => e.type === type).map((e) => e[field]);
    expect(all('text:delta', 'text')).toEqual(['Loo', 'king.', 'Don', 'e.']);
    expect(all('tool:call:start', 'toolCallId')).toEqual(['a']);
    expect(all('tool:call:delta', 'delta').join('')).toBe('{"q":1}');
    expect(events.at(-1).response.usage).toEqual({
      inputTokens: 20,
      outputTokens: 10,
      totalTokens: 30,
    });
  });

  test('passes modelOptions and toolChoice on', async () => {
    const providerOptions = {
      openai: { user: 'u1' },
      local: { user: 'u1' },
      anthropic: { metadata: { userId: 'u1' } },
    };
    const { agent, requests } = await start(provider, [say('Hi')], {
      modelOptions: { maxOutputTokens: 77, providerOptions },
      tools: [{ name: 'look', execute: () => 'ok' }],
      hooks: { onBeforeModelCall: () => ({ toolChoice: 'required' }) },
    });
    await agent.run('Go');
    const expected = {
      chat: { max_tokens: 77, user: 'u1', tool_choice: 'required' },
      responses: { max_output_tokens: 77, user: 'u1', tool_choice: 'required' },
      messages: { max_tokens: 77, metadata: { user_id: 'u1' }, tool_choice: { type: 'any' } },
    };
    expect(requests[0]).toMatchObject(expected[provider.api]);
  });

  test('sends back a repeated id and a made-up name in a form that the API accepts', async () => {
    const call = { id: 'same', name: 'no.such tool', json: '{}' };
    const turns = [{ blocks: [call] }, { blocks: [call] }, say('Sorry.')];
    const { agent, requests } = await start(provider, turns, {
      tools: [{ name: 'look', execute: () => 'ok' }],
    });
    await agent.run('Go');
    const sent = JSON.stringify(requests[2]);
    const second = agent.messages[3].toolCalls[0].id;
    expect(sent.match(/"(same|call_[0-9a-f]{8,})"/g)).toEqual(
      ['same', 'same', second, second].map((id) => `"${id}"`),
    );
    expect(sent.match(/"name":"no.*?"/g)).toEqual(Array(2).fill('"name":"no_such_tool"'));
  });
});

describe('a history that has changed is sent as it is now', () => {
  const texts = ({ messages }) => messages.map(({ content }) => content);

  test('after setMessages', async () => {
    const { agent, requests } = await start(provider('OpenAI Chat'), [say('One'), say('Two')]);
    await agent.run('Secret');
    agent.setMessages([{ role: 'user', content: 'Summary' }]);
    await agent.run('Go');
    expect(texts(requests[1])).toEqual(['Summary', 'Go']);
  });

  test('after a hook has edited its own messages in place', async () => {
    const messages = [{ role: 'user', content: 'First' }];
    const hooks = { onBeforeModelCall: () => ({ messages }) };
    const { agent, requests } = await start(provider('OpenAI Chat'), [say('One'), say('Two')], {
      hooks,
    });
    await agent.run('Go');
    messages[0].content = 'Second';
    await agent.run('Go');
    expect(requests.map(texts)).toEqual([['First'], ['Second']]);
  });
});

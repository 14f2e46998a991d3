// A hand-written loop on the official OpenAI client, with one blocking and one background tool.
// A mock server on this machine plays the model.

import { setTimeout as sleep } from 'node:timers/promises';
import { LLMock } from '@copilotkit/aimock';
import OpenAI from 'openai';
import { Executor } from 'toolrun';
import { chatMessages, chatTools } from 'toolrun/openai';

const mock = new LLMock({ host: '127.0.0.1', port: 0 })
  .onMessage('[Async Tool Results]', { content: 'The analysis is done: the score is 42.' })
  .onToolResult('call_2', { content: 'It is sunny. The analysis is still running.' })
  .onMessage('Report', {
    toolCalls: [
      { id: 'call_1', name: 'weather', arguments: '{}' },
      { id: 'call_2', name: 'analyze', arguments: '{}' },
    ],
  });
const client = new OpenAI({ baseURL: `${await mock.start()}/v1`, apiKey: 'none' });

const executor = Executor.create({
  tools: [
    { name: 'weather', execute: () => 'Sunny, 21 °C' },
    { name: 'analyze', blocking: false, execute: () => sleep(500, { score: 42 }) },
  ],
  onResult: ({ toolName, content }) => console.log(`${toolName}: ${content}`),
});

const tools = chatTools(executor.definitions());
const messages = [{ role: 'user', content: 'Report on the weather and on Q4.' }];
for (;;) {
  const { choices } = await client.chat.completions.create({ model: 'gpt-5', tools, messages });
  const { message, finish_reason } = choices[0];
  if (finish_reason === 'length') throw new Error('The answer was cut off');
  messages.push(message);
  const calls = message.tool_calls?.filter((call) => call.type === 'function') ?? [];
  if (calls.length > 0) {
    messages.push(...chatMessages(await executor.execute(calls)));
    messages.push(...chatMessages(executor.takeAsyncResults()));
    continue;
  }
  console.log(`model: ${message.content}`);
  const late = await executor.waitForAsyncResults();
  if (!late) break;
  messages.push(...chatMessages(late));
}

await mock.stop();

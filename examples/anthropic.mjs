// A hand-written loop on the official Anthropic client, with one blocking and one background tool.
// A mock server on this machine plays the model.

import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic from '@anthropic-ai/sdk';
import { LLMock } from '@copilotkit/aimock';
import { Executor } from 'toolrun';
import { anthropicMessages, anthropicTools } from 'toolrun/anthropic';

const mock = new LLMock({ host: '127.0.0.1', port: 0 })
  .onMessage('[Async Tool Results]', { content: 'The analysis is done: the score is 42.' })
  .onToolResult('call_2', { content: 'It is sunny. The analysis is still running.' })
  .onMessage('Report', {
    toolCalls: [
      { id: 'call_1', name: 'weather', arguments: '{}' },
      { id: 'call_2', name: 'analyze', arguments: '{}' },
    ],
  });
const client = new Anthropic({ baseURL: await mock.start(), apiKey: 'none' });

const executor = Executor.create({
  tools: [
    { name: 'weather', execute: () => 'Sunny, 21 °C' },
    { name: 'analyze', blocking: false, execute: () => sleep(500, { score: 42 }) },
  ],
  onResult: ({ toolName, content }) => console.log(`${toolName}: ${content}`),
});

const tools = anthropicTools(executor.definitions());
const request = { model: 'claude-sonnet-4-6', max_tokens: 4096, tools };
const messages = [{ role: 'user', content: 'Report on the weather and on Q4.' }];
for (;;) {
  const { content, stop_reason } = await client.messages.create({ ...request, messages });
  if (stop_reason === 'max_tokens') throw new Error('The answer was cut off');
  messages.push({ role: 'assistant', content });
  const calls = content.filter((block) => block.type === 'tool_use');
  if (calls.length > 0) {
    messages.push(...anthropicMessages(await executor.execute(calls)));
    messages.push(...anthropicMessages(executor.takeAsyncResults()));
    continue;
  }
  console.log(`model: ${content.find((block) => block.type === 'text')?.text}`);
  const late = await executor.waitForAsyncResults();
  if (!late) break;
  messages.push(...anthropicMessages(late));
}

await mock.stop();

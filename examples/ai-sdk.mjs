// The AI SDK's streamText with a timeout, a hook and a background tool.
// A mock server on this machine plays the model.

import { setTimeout as sleep } from 'node:timers/promises';
import { createOpenAI } from '@ai-sdk/openai';
import { LLMock } from '@copilotkit/aimock';
import { tool } from 'ai';
import { createToolrun } from 'toolrun/ai-sdk';
import { z } from 'zod';

const mock = new LLMock({ host: '127.0.0.1', port: 0 })
  .onMessage('[Async Tool Results]', { content: 'The analysis is done: the score is 42.\n' })
  .onToolResult('analyze', { content: 'It is sunny. The analysis is still running.\n' })
  .onMessage('Report', {
    toolCalls: ['search', 'weather', 'analyze'].map((name) => ({
      id: name,
      name,
      arguments: '{}',
    })),
  });
const model = createOpenAI({ baseURL: `${await mock.start()}/v1`, apiKey: 'none' }).chat('gpt-5');

const inputSchema = z.object({});
const tools = {
  search: tool({ inputSchema, execute: () => new Promise(() => {}) }),
  weather: tool({ inputSchema, execute: () => 'Sunny, 21 °C' }),
  analyze: tool({ inputSchema, execute: () => sleep(700, { score: 42 }) }),
};
const history = [{ role: 'user', content: 'Report on the weather and on Q4.' }];

const toolrun = createToolrun({
  tools: { analyze: { blocking: false }, search: { timeout: 100 } },
  hooks: { onAfterToolCall: ({ toolName, status }) => console.log(`(${toolName}: ${status})`) },
});

const stream = toolrun.streamText({
  model,
  tools,
  messages: [...history],
  onTranscript: ({ responseMessages }) => history.push(...responseMessages),
});
for await (const part of stream) {
  if (part.type === 'tool-result') console.log(part.output);
  if (part.type === 'tool-error') console.log(part.error.message);
  if (part.type === 'text-delta') process.stdout.write(part.text);
}

console.log(`History: ${history.map(({ role }) => role).join(', ')}`);
await mock.stop();

// A TanStack AI chat whose results reach the client one by one, and a background result after them.

import { setTimeout as sleep } from 'node:timers/promises';
import { toolDefinition } from '@tanstack/ai';
import { fakeText } from '@tanstack/ai/testing';
import { ChatClient, stream } from '@tanstack/ai-client';
import { toolrunChat } from 'toolrun/tanstack';

const tools = [
  toolDefinition({ name: 'search', description: 'Search' }).server(() => sleep(300, { hits: 3 })),
  toolDefinition({ name: 'weather', description: 'Weather' }).server(() => 'Sunny'),
  toolDefinition({ name: 'analyze', description: 'Analyze' }).server(() => sleep(900, 42)),
];

// The model is scripted, so no API key is needed.
const adapter = fakeText();
adapter.setResponses([
  { toolCalls: tools.map(({ name }) => ({ id: name, name })) },
  { text: 'It is sunny. The analysis is still running.' },
  { text: 'The score is 42.' },
]);

const chat = toolrunChat({
  tools: { weather: { timeout: 5000 }, analyze: { blocking: false } },
  asyncTools: { autoContinue: true, batchWindowMs: 500 },
});

const respond = (messages) => chat({ adapter, threadId: 'thread-1', messages, tools });

const client = new ChatClient({
  threadId: 'thread-1',
  connection: stream(respond),
  onChunk(chunk) {
    if (chunk.type === 'TOOL_CALL_RESULT') console.log(`${chunk.toolCallId}: ${chunk.content}`);
  },
});
await client.sendMessage('Use all of your tools.');

for (const { role, parts } of client.getMessages()) {
  for (const part of parts) if (part.type === 'text') console.log(`${role}: ${part.content}`);
}

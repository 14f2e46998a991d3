// A LibreChat run whose steps complete one by one, and which goes on for a background result.

import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { createToolExecuteHandler } from 'toolrun/librechat';

// LibreChat's CommonJS build, which is the one that its own server loads.
const require = createRequire(import.meta.url);
const { GraphEvents, HookRegistry, Providers, Run } = require('@librechat/agents');
const { HumanMessage } = require('@librechat/agents/langchain');

const printStep = (_event, { result: { tool_call: call } }) =>
  console.log(`${call.name}: ${call.output}`);

const handler = createToolExecuteHandler({
  tools: [
    { name: 'search', execute: () => sleep(300, { hits: 3 }) },
    { name: 'weather', timeout: 5000, execute: () => 'Sunny' },
    { name: 'analyze', blocking: false, execute: () => sleep(900, { score: 42 }) },
  ],
});

const { toolDefinitions } = handler;
const run = await Run.create({
  runId: 'run-1',
  graphConfig: {
    type: 'standard',
    agents: [{ agentId: 'main', provider: Providers.OPENAI, toolDefinitions }],
  },
  hooks: new HookRegistry(), // Background results come back through it.
  customHandlers: {
    [GraphEvents.ON_TOOL_EXECUTE]: handler,
    [GraphEvents.ON_RUN_STEP_COMPLETED]: { handle: printStep },
  },
});

// The model is scripted, so no API key is needed.
run.Graph.overrideTestModel(
  ['Let me look.', 'It is sunny. The analysis is still running.', 'The score is 42.'],
  0,
  toolDefinitions.map(({ name }) => ({ id: `call_${name}`, name, args: {}, type: 'tool_call' })),
);

await run.processStream(
  { messages: [new HumanMessage('Use all of your tools.')] },
  { version: 'v2', configurable: { thread_id: 'thread-1' } },
);
for (const message of run.getRunMessages()) {
  if (message.getType() !== 'tool') console.log(`${message.getType()}: ${message.content}`);
}

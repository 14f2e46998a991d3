// A mixed batch whose results print as they land, then a background result and its continuation.

import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, tool } from 'toolrun';
import { scriptedModel } from 'toolrun/testing';

const tools = [
  tool({ name: 'search', execute: () => sleep(600, { hits: 3 }) }),
  tool({ name: 'weather', execute: () => sleep(20, 'Sunny, 21 °C') }),
  tool({ name: 'stuck', timeout: 300, execute: () => new Promise(() => {}) }),
  tool({ name: 'analyze', blocking: false, execute: () => sleep(1500, { score: 42 }) }),
];

const scripted = scriptedModel([
  { toolCalls: tools.map(({ name }) => ({ name })) },
  'It is sunny, and I found 3 results. The analysis is still running.',
  'The analysis is done: the score is 42.',
]);

const [connector, model] = process.argv.slice(2);
if (!connector) {
  console.log('The model is scripted, so no API key is needed. To use a real one:');
  console.log('  ANTHROPIC_API_KEY=… npm start -- anthropic claude-sonnet-4-6\n');
}

const agent = Agent.create({ connector, model: model ?? scripted, tools });

const began = performance.now();
const print = (who, what) => {
  const time = `${Math.round(performance.now() - began)} ms`;
  console.log(`${time.padStart(8)}  ${who.padEnd(8)} ${what}`);
};
agent.on('tool:result', ({ result }) =>
  print(result.toolName, `${result.status}: ${result.content}`),
);
agent.on('async:tool:complete', ({ toolName }) => print(toolName, 'finished in the background'));
agent.on('async:continuation:start', () =>
  print('agent', 'goes back to the model with the result'),
);
agent.on('execution:complete', ({ response }) => print('model', response.output_text));

await agent.run('Call each of your tools once, all at the same time, and tell me what they say.');
await agent.idle();

// What every runtime runs: a mixed batch, then a background result and its continuation.

import { Agent } from 'toolrun';
import { scriptedModel } from 'toolrun/testing';

const parameters = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };

/** Gives what was emitted, and what the continuation sent to the model. */
export async function job(user, backgroundWork = () => {}) {
  const happened = (type) => new Promise((resolve) => agent.once(type, resolve));
  const tools = [
    { name: 'stuck', timeout: 1, execute: () => new Promise(() => {}) },
    { name: 'double', parameters, execute: ({ n }) => n * 2 },
    {
      name: 'report',
      blocking: false,
      async execute(_args, { context }) {
        await happened('execution:complete');
        await backgroundWork();
        return `Ready for ${context.user} ✓`;
      },
    },
  ];
  const toolCalls = [
    { id: 'a', name: 'stuck' },
    { id: 'b', name: 'double', arguments: '{"n": "21"}' },
    { id: 'c', name: 'double', arguments: '{}' },
    { id: 'd', name: 'report' },
  ];
  const echo = ({ messages }) => ({ text: messages.at(-1).content });
  const agent = Agent.create({ tools, model: scriptedModel([{ toolCalls }, 'Wait.', echo]) });

  const emitted = [];
  agent.on('tool:result', ({ result }) => emitted.push(result));
  await agent.run('Go.', { context: { user } });
  const { output_text } = await agent.idle();
  return {
    statuses: Object.fromEntries(emitted.map((result) => [result.toolCallId, result.status])),
    doubled: emitted.find((result) => result.toolCallId === 'b').output,
    continuation: output_text,
  };
}

// TanStack AI's `chat()`. Its models only stream, so a whole turn is the shortest stream it takes.

import { chat, maxIterations } from '@tanstack/ai';

export function prepare(script, onResult, runChat = chat) {
  const tools = script.tools.map(({ name, description, parameters, check, execute }) => ({
    name,
    description,
    inputSchema: {
      '~standard': {
        version: 1,
        vendor: 'bench',
        validate: (value) => (check(value) ? { value } : { issues: [{ message: 'Invalid' }] }),
        jsonSchema: { input: () => parameters },
      },
    },
    execute: async (args) => JSON.stringify(await execute(args)),
  }));
  return async () => {
    const nextTurn = script.play();
    const chatStream = ({ messages }) => stream(nextTurn(messages));
    const outcome = {};
    const watch = {
      onAfterToolCall: onResult,
      onFinish: ({ messages }) => Object.assign(outcome, { messages }),
    };
    const chunks = runChat({
      adapter: { kind: 'text', name: 'scripted', model: 'scripted', chatStream },
      threadId: 'thread',
      messages: [{ role: 'user', content: script.prompt }],
      tools,
      middleware: [watch],
      agentLoopStrategy: maxIterations(script.turns.length),
      debug: false,
    });
    for await (const _chunk of chunks);
    return outcome;
  };
}

export const read = ({ messages }) => ({
  results: messages.filter(({ role }) => role === 'tool'),
  text: messages.at(-1).content,
});

async function* stream({ text, calls, pause }) {
  const run = { runId: 'run', threadId: 'thread' };
  yield { type: 'RUN_STARTED', ...run };
  if (text && pause) await pause();
  if (text) {
    yield { type: 'TEXT_MESSAGE_START', messageId: 'text', role: 'assistant' };
    yield { type: 'TEXT_MESSAGE_CONTENT', messageId: 'text', delta: text };
    yield { type: 'TEXT_MESSAGE_END', messageId: 'text' };
  }
  for (const [index, { id: toolCallId, name, deltas }] of calls.entries()) {
    if (pause) await pause();
    yield { type: 'TOOL_CALL_START', toolCallId, toolCallName: name, index };
    for (const delta of deltas) yield { type: 'TOOL_CALL_ARGS', toolCallId, delta };
    yield { type: 'TOOL_CALL_END', toolCallId };
  }
  yield { type: 'RUN_FINISHED', ...run, finishReason: text ? 'stop' : 'tool_calls' };
}

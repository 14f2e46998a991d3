// A real `chat()`, read over SSE by a real `ChatClient`, with only its model scripted.

import { chatParamsFromRequestBody, toServerSentEventsResponse } from '@tanstack/ai';
import { fakeText } from '@tanstack/ai/testing';
import { ChatClient, fetchServerSentEvents } from '@tanstack/ai-client';
import { vi } from 'vitest';

export const until = (check) => vi.waitFor(check, { timeout: 5_000, interval: 5 });

export const serverTool = (name, execute, rest) => ({ name, description: name, execute, ...rest });

/** A tool that ends when the test says so. */
export function gated(name, rest) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const started = Promise.withResolvers();
  const execute = (_input, ctx) => {
    started.resolve(ctx);
    return promise;
  };
  const tool = serverTool(name, execute, rest);
  return { tool, finish: resolve, fail: reject, started: started.promise };
}

/** A turn is text, a list of calls, a response of `fakeText`'s, or a function that gives one. */
export function scripted(turns) {
  const adapter = fakeText();
  const requests = [];
  const callOf = (call) => (typeof call === 'string' ? { name: call, id: call } : call);
  adapter.setResponses(
    turns.map((next) => async ({ request }) => {
      requests.push(request.messages);
      const turn = typeof next === 'function' ? await next() : next;
      if (Array.isArray(turn)) return { toolCalls: turn.map(callOf) };
      return typeof turn === 'string' ? { text: turn } : turn;
    }),
  );
  const line = ({ role, content, toolCalls }) =>
    `${role}: ${toolCalls?.map(({ id }) => id).join() ?? content}`;
  return { adapter, requests, seen: (turn) => requests.at(turn).map(line) };
}

export function start(chat, turns, { clientTools, ...options }) {
  const model = scripted(turns);
  const chunks = [];
  const abortController = new AbortController();
  const fetchClient = async (_url, { body }) => {
    const { messages, threadId, runId, parentRunId, resume } = await chatParamsFromRequestBody(
      JSON.parse(body),
    );
    const request = { messages, threadId, runId, parentRunId, resume, abortController };
    const stream = chat({ adapter: model.adapter, debug: false, ...request, ...options });
    return toServerSentEventsResponse(stream, { abortController });
  };
  const client = new ChatClient({
    threadId: 'thread',
    connection: fetchServerSentEvents('/chat', { fetchClient }),
    tools: clientTools,
    onChunk: (chunk) => chunks.push(chunk),
  });
  const parts = () => client.getMessages().flatMap((message) => message.parts);
  return {
    ...model,
    client,
    chunks,
    abortController,
    done: client.sendMessage('Go'),
    ofType: (type) => chunks.filter((chunk) => chunk.type === type),
    outputOf: (id) => parts().find((part) => part.type === 'tool-call' && part.id === id)?.output,
    stateOf: (id) => parts().find((part) => part.toolCallId === id)?.state,
    answered: (text) =>
      until(() => {
        if (!parts().some((part) => part.content === text)) throw new Error(`No "${text}" yet`);
      }),
  };
}

// A loopback route in front of `agUiResponse`, and both published clients behind one interface.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { HttpAgent } from '@ag-ui/client';
import { ChatClient, fetchServerSentEvents } from '@tanstack/ai-client';
import { onTestFinished } from 'vitest';

/** Serves `respond(body)` until the test ends, and gives the URL. */
export async function route(respond) {
  const server = createServer(async (request, reply) => {
    const response = respond(await json(request));
    reply.writeHead(response.status, Object.fromEntries(response.headers));
    await pipeline(Readable.fromWeb(response.body), reply).catch(() => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const line = (role, text) => (text ? [`${role}: ${text}`] : []);

/** `history()` is what the client would show, as lines. `errors` is what it would report. */
export function agUiClient(url, threadId) {
  const client = new HttpAgent({ url, threadId });
  const events = [];
  const errors = [];
  client.subscribe({
    onEvent: ({ event }) => void events.push(event),
    onRunErrorEvent: ({ event }) => void errors.push(event.message),
  });
  const run = (input) => client.runAgent(input).catch((error) => errors.push(error.message));
  return {
    client,
    events,
    errors,
    say(content) {
      client.addMessage({ id: crypto.randomUUID(), role: 'user', content });
      return run();
    },
    asked: () =>
      client.pendingInterrupts.map(({ metadata }) => [metadata.toolName, metadata.input]),
    answer(...payloads) {
      const entry = ({ id: interruptId }, index) =>
        payloads[index]
          ? { interruptId, status: 'resolved', payload: payloads[index] }
          : { interruptId, status: 'cancelled' };
      return run({ resume: client.pendingInterrupts.map(entry) });
    },
    disconnect: () => client.abortRun(),
    history: () =>
      client.messages.flatMap(({ role, content, toolCalls = [] }) => [
        ...line(role, content),
        ...toolCalls.map((call) => `call: ${call.function.name} ${call.function.arguments}`),
      ]),
  };
}

export function tanstackClient(url, threadId) {
  const events = [];
  const errors = [];
  let onRest;
  const client = new ChatClient({
    threadId,
    connection: fetchServerSentEvents(url),
    onChunk: (event) => events.push(event),
    onError: (error) => errors.push(error.message),
    onLoadingChange: (loading) => loading || onRest?.(),
  });
  onTestFinished(() => client.dispose());
  const lineOf = (role, part) => {
    if (part.type === 'tool-call') return `call: ${part.name} ${part.arguments}`;
    return line({ 'tool-result': 'tool', thinking: 'reasoning' }[part.type] ?? role, part.content);
  };
  return {
    client,
    events,
    errors,
    say: (content) => client.sendMessage(content),
    asked: () => client.getInterrupts().map((each) => [each.toolName, each.originalArgs]),
    answer(...payloads) {
      const rested = new Promise((resolve) => {
        onRest = () => setImmediate(resolve);
      });
      client.getInterrupts().forEach((interrupt, index) => {
        if (payloads[index]) interrupt.resolveInterrupt(payloads[index].approved, payloads[index]);
        else interrupt.cancel();
      });
      return rested;
    },
    disconnect: () => client.stop(),
    history: () =>
      client
        .getMessages()
        .flatMap(({ role, parts }) => parts.flatMap((part) => lineOf(role, part))),
  };
}

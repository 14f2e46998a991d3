// The routes. There is no login: whoever knows a thread's id has that conversation.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { agUiResponse } from 'toolrun/ag-ui';
import { openConversations } from './conversations.mjs';
import { Unavailable } from './store.mjs';

const THREAD_ID = /^[\w-]{1,64}$/;
const MAX_BODY_BYTES = 1_000_000;
const FILES = new Map([
  ['/', ['page.html', 'text/html']],
  ['/page.mjs', ['page.mjs', 'text/javascript']],
]);

/** Starts the web process's work, and resolves to its URL. */
export async function serve(model, port) {
  const { withAgent, view } = openConversations(model);

  async function chat(request, reply) {
    // Another site's page cannot send this type without our consent.
    if (!request.headers['content-type']?.startsWith('application/json')) {
      return send(reply, text(415, 'Send JSON.'));
    }
    if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
      return send(reply, text(413, `Send a content-length of at most ${MAX_BODY_BYTES}.`));
    }
    const body = await json(request).catch(() => null);
    if (!isThreadId(body?.threadId)) return send(reply, text(400, 'Send a valid threadId.'));
    await withAgent(body.threadId, (agent) =>
      send(reply, agUiResponse(agent, body, { describeError })),
    );
  }

  async function read(path) {
    const id = /^\/threads\/(.*)/.exec(path)?.[1];
    if (isThreadId(id)) return Response.json(await view(id));
    if (!FILES.has(path)) return text(404, 'Not found.');
    const [file, type] = FILES.get(path);
    const headers = { 'content-type': `${type}; charset=utf-8` };
    return new Response(await readFile(new URL(file, import.meta.url)), { headers });
  }

  const server = createServer(async (request, reply) => {
    try {
      if (request.method === 'POST' && request.url === '/chat') await chat(request, reply);
      else await send(reply, await read(request.url));
    } catch (error) {
      const failure = text(error instanceof Unavailable ? 503 : 500, describeError(error));
      if (!reply.headersSent) await send(reply, failure);
    }
    reply.end();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** Reads the body to its end even if the client has gone, so closing a tab aborts no run. */
async function send(reply, response) {
  reply.writeHead(response.status, Object.fromEntries(response.headers));
  for await (const chunk of response.body) reply.write(chunk);
}

function describeError(error) {
  if (error instanceof Unavailable) return error.message;
  console.error(error);
  return 'Something went wrong.';
}

const isThreadId = (id) => typeof id === 'string' && THREAD_ID.test(id);
const text = (status, message) => new Response(message, { status });

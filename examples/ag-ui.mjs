// An agent behind one HTTP route, and an AG-UI client that talks to it and approves a call.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { HttpAgent } from '@ag-ui/client';
import { Agent, tool } from 'toolrun';
import { agUiResponse } from 'toolrun/ag-ui';
import { scriptedModel } from 'toolrun/testing';

const agent = Agent.create({
  tools: [
    tool({ name: 'weather', execute: () => 'Sunny, 21 °C' }),
    tool({ name: 'book', needsApproval: true, execute: ({ seats }) => `Booked ${seats} seats` }),
    tool({ name: 'plan_route', blocking: false, execute: () => sleep(200, 'Take the coast road') }),
  ],
  model: scriptedModel([
    { toolCalls: [{ name: 'weather' }, { name: 'book', arguments: { seats: 2 } }] },
    { text: 'It is sunny, and the table is booked.', toolCalls: [{ name: 'plan_route' }] },
    'I am working out the route.',
    'Take the coast road.',
  ]),
});

const server = createServer(async (request, reply) => {
  const response = agUiResponse(agent, await json(request).catch(() => null));
  reply.writeHead(response.status, Object.fromEntries(response.headers));
  // On a disconnect this cancels the body, which aborts the run.
  await pipeline(Readable.fromWeb(response.body), reply).catch(() => {});
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const client = new HttpAgent({ url: `http://127.0.0.1:${server.address().port}` });
client.subscribe({
  onToolCallResultEvent: ({ event }) => console.log('tool:', event.content),
  onTextMessageEndEvent: ({ textMessageBuffer }) => console.log('text:', textMessageBuffer),
});

client.addMessage({ id: 'first', role: 'user', content: 'Plan a lunch by the sea.' });
await client.runAgent();

const resume = client.pendingInterrupts.map(({ id, message }) => {
  console.log('asks:', message, 'Yes.');
  return { interruptId: id, status: 'resolved', payload: { approved: true } };
});
await client.runAgent({ resume });

server.close();

// What the published servers never do: list tools in pages, answer with structured content alone,
// and say which calls were cancelled.

import { once } from 'node:events';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const cancellations = [];
const tools = {
  'data.get': () => ({ content: [], structuredContent: { rows: 3 } }),
  async hang({ signal, sendNotification, _meta }) {
    const aborted = once(signal, 'abort').then(() => ({ content: [] }));
    cancellations.push(aborted);
    const params = { progressToken: _meta.progressToken, progress: 0 };
    await sendNotification({ method: 'notifications/progress', params });
    return aborted;
  },
  async cancelled() {
    const { length } = await Promise.all(cancellations.splice(0));
    return { content: [{ type: 'text', text: String(length) }] };
  },
  speak: () => ({ content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }] }),
  mute: () => ({ content: [], isError: true }),
};

const server = new Server({ name: 'paged', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const names = Object.keys(tools);
  const from = Number(params?.cursor ?? 0);
  return {
    tools: names.slice(from, from + 2).map((name) => ({ name, inputSchema: { type: 'object' } })),
    nextCursor: from + 2 < names.length ? String(from + 2) : undefined,
  };
});
server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => tools[params.name](extra));
await server.connect(new StdioServerTransport());

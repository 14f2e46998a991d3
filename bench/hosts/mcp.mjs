// Calls to an MCP server in this process, from the client alone and from an `Executor`.

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { Executor } from 'toolrun';
import { mcpTools } from 'toolrun/mcp';
import { toolCallOf } from '../contenders/parts.mjs';
import { checkResults } from '../script.mjs';

async function connect({ tools: [{ name, parameters, execute }] }) {
  const about = { name: 'bench', version: '1' };
  const server = new Server(about, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [{ name, inputSchema: parameters }],
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => ({
    content: [{ type: 'text', text: JSON.stringify(await execute(params.arguments)) }],
  }));
  const client = new Client(about);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  return client;
}

export async function bare(script) {
  const client = await connect(script);
  async function runCall({ id, name, text }) {
    const { content } = await client.callTool({ name, arguments: JSON.parse(text) });
    return { toolCallId: id, content: content[0].text };
  }
  return {
    run: () => Promise.all(script.calls.map(runCall)),
    check: (results) => checkResults(script.calls, results),
  };
}

export async function adapted(script) {
  const tools = await mcpTools(await connect(script));
  const calls = script.calls.map(toolCallOf);
  return {
    run: () => Executor.create({ tools }).execute(calls),
    check: (results) => checkResults(script.calls, results),
  };
}

import { fileURLToPath } from 'node:url';
import { Client as ClientV2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as StdioV2 } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { Executor } from 'toolrun';
import { mcpTools } from 'toolrun/mcp';

const connector =
  (Client, Stdio) =>
  async (server, ...more) => {
    const args = [fileURLToPath(server), ...more];
    const client = new Client({ name: 'test', version: '1.0.0' });
    await client.connect(new Stdio({ command: process.execPath, args, stderr: 'ignore' }));
    return client;
  };

export const clients = [
  { name: 'v1', connect: connector(ClientV1, StdioV1) },
  { name: 'v2', connect: connector(ClientV2, StdioV2) },
];

export const published = (name) =>
  new URL(
    `../../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`,
    import.meta.url,
  );

export async function executorOf(client, options, more) {
  const executor = Executor.create({ tools: await mcpTools(client, options), ...more });
  const call = async (name, args, run) => (await executor.execute([{ name, args }], run))[0];
  return Object.assign(executor, { call });
}

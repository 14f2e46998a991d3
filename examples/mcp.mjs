// The tools of the real filesystem server, in a temporary folder. The model is scripted.

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Agent } from 'toolrun';
import { mcpTools } from 'toolrun/mcp';
import { scriptedModel } from 'toolrun/testing';

const folder = await mkdtemp(join(tmpdir(), 'toolrun-'));
const path = join(folder, 'note.txt');
const server = import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
const args = [fileURLToPath(server), folder];
const client = new Client({ name: 'example', version: '1.0.0' });
await client.connect(
  new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }),
);

const model = scriptedModel([
  {
    toolCalls: [
      { name: 'fs_write_file', arguments: { path, content: 'Buy milk' } },
      { name: 'fs_read_text_file', arguments: { path } },
      { name: 'fs_read_text_file', arguments: { path: join(folder, 'missing.txt') } },
    ],
  },
  'The note is saved.',
]);

const tools = await mcpTools(client, {
  prefix: 'fs_',
  filter: ({ name }) => ['read_text_file', 'write_file'].includes(name),
  // Calls with the same path run in the model's order, and the others in parallel.
  configure: () => ({ lock: (args) => args.path, timeout: 10_000 }),
});
const agent = Agent.create({ model, tools });

agent.on('tool:result', ({ result }) => console.log(`${result.toolName}: ${result.content}`));
console.log((await agent.run('Save a note, and read it back.')).output_text);

await client.close();
await rm(folder, { recursive: true });

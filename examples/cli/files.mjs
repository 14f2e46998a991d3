// The tools of the MCP filesystem server, confined to one folder.

import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { mcpTools } from 'toolrun/mcp';

const READS = ['list_directory', 'read_text_file', 'search_files'];
const CHANGES = ['create_directory', 'edit_file', 'move_file', 'write_file'];

export async function connectFiles(folder) {
  const server = import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
  const args = [fileURLToPath(server), folder];
  const client = new Client({ name: 'toolrun-cli', version: '1.0.0' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: folder, stderr: 'ignore' }),
  );
  const tools = await mcpTools(client, {
    filter: ({ name }) => READS.includes(name) || CHANGES.includes(name),
    // One lock keeps the model's order: a file has many spellings, and may need its folder first.
    configure: ({ name }) => ({ needsApproval: CHANGES.includes(name), lock: 'files' }),
  });
  return { client, tools };
}

import type { Client as ClientV2 } from '@modelcontextprotocol/client';
import type { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { Executor } from 'toolrun';
import { mcpTools } from 'toolrun/mcp';

export async function connect(v1: ClientV1, v2: ClientV2): Promise<Executor> {
  const files = await mcpTools(v1, { configure: () => ({ lock: (args) => args.path }) });
  const web = await mcpTools(v2, { filter: (tool) => !tool.annotations?.destructiveHint });
  return Executor.create({ tools: [...files, ...web] });
}

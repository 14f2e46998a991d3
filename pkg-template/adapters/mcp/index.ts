// An MCP server's tools as toolrun tools.

import type { AnyContext, Arguments, Tool } from '../../index.js';
import type { Awaitable } from '../../types/tools.js';
import { portableName } from '../../wire/tool-name.js';
import { callTool, listTools, type McpClient, type McpTool } from './client.js';
import { type McpResult, present } from './result.js';

export type { McpClient, McpTool } from './client.js';
export type { McpContent, McpResult } from './result.js';

type McpBacked<Context> = Tool<Arguments, Context, McpResult>;

/** The options of {@link mcpTools}. */
export interface McpToolsOptions<Context = AnyContext> {
  /** Goes before each name, to keep two servers' tools apart. */
  prefix?: string;
  /** Which of the server's tools to take. Default: all. */
  filter?(tool: McpTool): Awaitable<boolean>;
  /** One tool's options, such as `lock` or `blocking`, or another `name` or `description`. */
  configure?(tool: McpTool): Awaitable<Partial<McpBacked<Context>> | undefined>;
}

/** Lists a connected client's tools, ready for an `Executor` or an `Agent`. */
export async function mcpTools<Context = AnyContext>(
  client: McpClient,
  { prefix = '', filter = () => true, configure, ...others }: McpToolsOptions<Context> = {},
): Promise<McpBacked<Context>[]> {
  if (typeof client?.listTools !== 'function') {
    throw new TypeError('toolrun: mcpTools takes a connected MCP Client, not its settings.');
  }
  // Passing over a misspelt `filter`, or a stray `needsApproval`, would leave tools unguarded.
  const [unknown] = Object.keys(others);
  if (unknown) {
    throw new TypeError(`toolrun: mcpTools takes prefix, filter and configure, not ${unknown}.`);
  }
  const tools: McpBacked<Context>[] = [];
  for (const tool of await listTools(client)) {
    if (!(await filter(tool))) continue;
    tools.push({
      // MCP allows names that model providers refuse.
      name: portableName(prefix + tool.name),
      description: tool.description ?? tool.title,
      parameters: tool.inputSchema,
      execute: runner(client, tool),
      toModelOutput: present,
      ...(await configure?.(tool)),
    });
  }
  return tools;
}

function runner(client: McpClient, { name, execution }: McpTool): McpBacked<AnyContext>['execute'] {
  return async (args, { signal, progress }) => {
    if (execution?.taskSupport === 'required')
      throw new Error(`Tool ${name} requires MCP tasks, which toolrun does not support`);
    const options = { signal, onprogress: progress };
    const result = (await callTool(client, { name, arguments: args }, options)) as McpResult;
    if (!result.isError) return result;
    throw new Error(present(result).text || `Tool ${name} failed`, { cause: result });
  };
}

// The two generations of MCP client, as one.

import { NO_TIMEOUT } from '../common/no-timeout.js';

/** A tool as its server lists it. Everything in it is the server's own claim. */
export interface McpTool {
  name: string;
  title?: string | undefined;
  description?: string | undefined;
  inputSchema: { type: 'object' };
  annotations?:
    | Partial<
        Record<
          `${'readOnly' | 'destructive' | 'idempotent' | 'openWorld'}Hint`,
          boolean | undefined
        >
      >
    | undefined;
  execution?: { taskSupport?: string | undefined } | undefined;
}

/** A connected `Client` of `@modelcontextprotocol/sdk` 1 or `@modelcontextprotocol/client` 2. */
export interface McpClient {
  listTools(params?: { cursor: string }): Promise<{
    tools: McpTool[];
    nextCursor?: string | undefined;
  }>;
  callTool(params: CallParams, ...options: never[]): Promise<unknown>;
}

type CallParams = { name: string; arguments?: Record<string, unknown> };
type CallOptions = { signal: AbortSignal; onprogress(progress: unknown): void };

const MAX_PAGES = 1000;

/** Every page of a server's tools. Version 2 gathers them by itself. */
export async function listTools(client: McpClient): Promise<McpTool[]> {
  let page = await client.listTools();
  const tools = [...page.tools];
  for (let pages = 1; page.nextCursor; pages++) {
    if (pages === MAX_PAGES)
      throw new Error(`toolrun: the MCP server's list of tools goes on past ${MAX_PAGES} pages.`);
    page = await client.listTools({ cursor: page.nextCursor });
    tools.push(...page.tools);
  }
  return tools;
}

export function callTool(
  client: McpClient,
  params: CallParams,
  options: CallOptions,
): Promise<unknown> {
  const settings = { ...options, timeout: NO_TIMEOUT };
  // Version 1 takes a schema before the options. Version 2 would silently ignore them there.
  const rest = 'getProtocolEra' in client ? [settings] : [undefined, settings];
  return client.callTool(params, ...(rest as never[]));
}

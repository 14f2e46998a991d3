import {
  type AnyTextAdapter,
  type ChatMCPOptions,
  type ChatMiddleware,
  chat,
  type StreamChunk,
  streamToText,
  type TextOptions,
} from '@tanstack/ai';
import type { AnyContext } from '../../index.js';
import { IN_FOREGROUND, mayLeaveBatch } from '../common/host-run.js';
import { checkOptions } from '../common/options.js';
import { withFreshIds } from './message-ids.js';
import type { TanStackOptions } from './options.js';
import { ChatRun } from './run.js';
import { type Start, streamRun } from './stream.js';

/** The options of `chat()` that matter here. The rest pass through. */
interface Request
  extends Pick<TextOptions, 'abortController' | 'context' | 'outputSchema' | 'resume' | 'runId'> {
  adapter: AnyTextAdapter;
  mcp?: ChatMCPOptions | undefined;
  middleware?: ChatMiddleware[];
  parentRunId?: string;
  stream?: boolean;
}

const callChat = chat as (request: Request) => unknown;

/**
 * Gives a `chat` that sends each result as its call settles, and has hooks, timeouts, locks and
 * background tools. One serves any number of runs, each with an executor of its own.
 */
export function toolrunChat<Context = AnyContext>(
  options: TanStackOptions<Context> = {},
): typeof chat {
  checkOptions(options, 'chat()');
  const usesBackground = Object.values(options.tools ?? {}).some(mayLeaveBatch);

  return ((request: Request): unknown => {
    // Structured output is one answer, which no later result could add to.
    const continuable = usesBackground && !request.outputSchema;
    const settings = continuable ? options : inForeground(options);
    const run = new ChatRun(settings, request.middleware ?? [], request.context);
    const first = { ...request, middleware: run.middleware };
    if (!continuable) return callChat(first);

    const adapter = withFreshIds(request.adapter, () => run.deliveries);
    // `chat()` would close its MCP clients under the background calls, and before a continuation.
    const mcp = request.mcp && ({ ...request.mcp, connection: 'keep-alive' } as const);
    const owned = request.mcp?.connection === 'keep-alive' ? [] : (mcp?.clients ?? []);
    const close = (): Promise<unknown> => Promise.allSettled(owned.map((each) => each.close()));
    const start: Start = (changes) => {
      const answered = changes && { resume: undefined, parentRunId: undefined };
      const next = { ...first, ...changes, ...answered, adapter, mcp, stream: true };
      return callChat(next) as AsyncIterable<StreamChunk>;
    };
    const stream = streamRun(run, start, close, request.abortController?.signal);
    return request.stream === false ? textOf(stream) : stream;
  }) as typeof chat;
}

function inForeground(options: TanStackOptions): TanStackOptions {
  const tools = Object.entries(options.tools ?? {}).map(([name, tool]) => [
    name,
    { ...tool, ...IN_FOREGROUND },
  ]);
  return { ...options, tools: Object.fromEntries(tools) };
}

/** `streamToText` would take the messages that carry background results for the model's words. */
async function textOf(stream: AsyncIterable<StreamChunk>): ReturnType<typeof streamToText> {
  const { chunks } = await streamToText(stream);
  const delivered = new Set<string>();
  let text = '';
  for (const chunk of chunks) {
    if (chunk.type === 'TEXT_MESSAGE_START' && chunk.role === 'user')
      delivered.add(chunk.messageId);
    if (chunk.type === 'TEXT_MESSAGE_CONTENT' && !delivered.has(chunk.messageId))
      text += chunk.delta;
  }
  return { text, chunks };
}

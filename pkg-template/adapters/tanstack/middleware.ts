import type { ChatMiddleware, ChatMiddlewareContext } from '@tanstack/ai';
import type { AnyContext } from '../../index.js';
import { mayLeaveBatch } from '../common/host-run.js';
import { checkOptions } from '../common/options.js';
import type { TanStackOptions } from './options.js';
import { Outbox } from './outbox.js';
import { ChatTools } from './tools.js';

/** The options of `toolrunMiddleware`. */
export interface MiddlewareOptions<Context = AnyContext>
  extends Omit<TanStackOptions<Context>, 'asyncTools' | 'onUndelivered'> {
  /**
   * Sends each result as its call settles. Set it only if no other middleware changes results:
   * a middleware cannot see the others, so the result would go out ahead of their changes.
   */
  perCallResults?: boolean | undefined;
}

/**
 * Hooks, timeouts, retries and locks for a `chat()` that is not yours to replace with
 * `toolrunChat`. One serves any number of runs, each with an executor of its own.
 */
export function toolrunMiddleware<Context = unknown>({
  perCallResults,
  ...options
}: MiddlewareOptions<Context> = {}): ChatMiddleware<Context> {
  checkOptions(options, 'chat()');
  for (const [name, tool] of Object.entries(options.tools ?? {})) {
    if (!mayLeaveBatch(tool)) continue;
    throw new TypeError(
      `toolrun: tool "${name}" runs in the background, and a middleware cannot keep a run open ` +
        'for its result. Use toolrunChat(options) in place of chat.',
    );
  }

  const runs = new WeakMap<ChatMiddlewareContext, { tools: ChatTools; outbox: Outbox }>();
  const end = (ctx: ChatMiddlewareContext): void => runs.get(ctx)?.tools.end();
  return {
    name: 'toolrun',
    setup(ctx) {
      runs.set(ctx, { tools: new ChatTools(options, ctx.context), outbox: new Outbox() });
    },
    onConfig: (ctx, config) => ({ tools: runs.get(ctx)?.tools.wrap(config.tools) }),
    onAfterToolCall(ctx, info) {
      const run = runs.get(ctx);
      run?.tools.rethrowHookError(info.toolCallId);
      if (perCallResults) run?.outbox.sendResult(ctx, info, run.tools);
    },
    onChunk: (ctx, chunk) => runs.get(ctx)?.outbox.filter(chunk),
    onFinish: end,
    onAbort: end,
    onError: end,
  };
}

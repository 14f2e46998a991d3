// One run of `toolrunChat`, as two middlewares around the application's own.

import type { AnyTool, ChatMiddleware, ChatMiddlewareContext, ModelMessage } from '@tanstack/ai';
import type { FinishedCall, Hooks } from '../../index.js';
import { withHooks } from '../common/options.js';
import { Delivery } from './delivery.js';
import type { TanStackOptions } from './options.js';
import { Outbox } from './outbox.js';
import { hideResults, review } from './review.js';
import { ChatTools } from './tools.js';

export class ChatRun {
  readonly middleware: ChatMiddleware[];
  readonly #tools: ChatTools;
  readonly #outbox = new Outbox();
  readonly #delivery: Delivery;
  readonly #inBackground = new Set<string>();
  #latest: { ctx: ChatMiddlewareContext; tools: AnyTool[] } | undefined;
  #paused = false;

  constructor(
    private readonly options: TanStackOptions,
    private readonly others: readonly ChatMiddleware[],
    context: unknown,
  ) {
    const reviewed = others.some((each) => each.onAfterToolCall);
    const hooks = reviewed ? this.#hooksWithReview() : options.hooks;
    this.#tools = new ChatTools({ ...options, hooks }, context);
    this.#tools.executor.on('async:tool:started', ({ toolCallId }) => {
      this.#inBackground.add(toolCallId);
    });
    this.#delivery = new Delivery(this.#tools.executor, this.#outbox);

    const isHidden = (toolCallId: string): boolean => {
      const outcome = this.#tools.outcomes.get(toolCallId);
      return !!outcome && (!outcome.result || outcome.result.status === 'running');
    };
    const between = others.map((each) => hideResults(each, isHidden));
    this.middleware = [this.#first(), ...between, this.#last()];
  }

  /** The history to call `chat()` with again, if background results are due. */
  get continuation(): ModelMessage[] | undefined {
    return this.#delivery.due && this.#latest && [...this.#latest.ctx.messages];
  }

  get deliveries(): number {
    return this.#delivery.count;
  }

  readonly end = (): void => this.#tools.end(this.#delivery.takeDue());

  /** What we add goes in first, so that every other middleware sees it. */
  #first(): ChatMiddleware {
    return {
      name: 'toolrun:first',
      onConfig: (ctx, config) => {
        const added = ctx.phase === 'beforeModel' ? this.#delivery.take(ctx) : [];
        return added.length > 0 ? { messages: [...config.messages, ...added] } : undefined;
      },
      onChunk: (_ctx, chunk) => {
        if (chunk.type === 'RUN_FINISHED') this.#paused = chunk.outcome?.type === 'interrupt';
        return this.#outbox.filter(chunk);
      },
    };
  }

  /** Tools and results are taken last, when no other middleware can change them. */
  #last(): ChatMiddleware {
    return {
      name: 'toolrun:last',
      onConfig: (ctx, { tools }) => {
        this.#latest = { ctx, tools };
        return { tools: this.#tools.wrap(tools) };
      },
      onAfterToolCall: (ctx, info) => {
        this.#tools.rethrowHookError(info.toolCallId);
        this.#outbox.sendResult(ctx, info, this.#tools);
      },
      onFinish: async (ctx) => {
        await this.#delivery.finish(ctx, this.#paused);
        if (!this.#delivery.due) this.end();
      },
      onAbort: this.end,
      onError: this.end,
    };
  }

  #hooksWithReview(): Hooks {
    const { hooks } = this.options;
    const onAfterToolCall = async (call: FinishedCall) => {
      const own = await hooks?.onAfterToolCall?.(call);
      if (!this.#latest || !this.#inBackground.has(call.toolCallId)) return own;
      const { ctx, tools } = this.#latest;
      const tool = tools.find(({ name }) => name === call.toolName);
      const error = own?.result === undefined ? call.error : new Error(String(own.result));
      return (await review(this.others, ctx, tool, { ...call, error, ...own })) ?? own;
    };
    return withHooks(hooks, { onAfterToolCall });
  }
}

// One run of `toolrunChat`, as two middlewares around the application's own.

import type { AnyTool, ChatMiddleware, ChatMiddlewareContext, ModelMessage } from '@tanstack/ai';
import type { FinishedCall, Hooks } from '../../index.js';
import { handOver, mayLeaveBatch } from '../common/host-run.js';
import { withHooks } from '../common/options.js';
import { Delivery } from './delivery.js';
import { checkMetadata } from './extras.js';
import type { TanStackOptions } from './options.js';
import { Outbox } from './outbox.js';
import { hideResults, review } from './review.js';
import { ChatTools } from './tools.js';

export class ChatRun {
  readonly middleware: ChatMiddleware[];
  readonly #tools: ChatTools;
  readonly #outbox = new Outbox();
  readonly #delivery: Delivery;
  #latest: { ctx: ChatMiddlewareContext; tools: AnyTool[] } | undefined;

  constructor(
    private readonly options: TanStackOptions,
    private readonly others: readonly ChatMiddleware[],
    context: unknown,
  ) {
    const usesBackground = Object.values(options.tools ?? {}).some(mayLeaveBatch);
    const hooks = usesBackground ? this.#hooksWithReview() : options.hooks;
    this.#tools = new ChatTools({ ...options, hooks }, context);
    this.#delivery = new Delivery(this.#tools.executor, this.#outbox, (results) =>
      handOver(results, context, options),
    );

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

  /** What we add goes in first, so that every other middleware sees it, and can store it. */
  #first(): ChatMiddleware {
    return {
      name: 'toolrun:first',
      onConfig: (ctx, config) => {
        const added = ctx.phase === 'beforeModel' ? this.#delivery.take(ctx) : [];
        return added.length > 0 ? { messages: [...config.messages, ...added] } : undefined;
      },
      onChunk: (ctx, chunk) =>
        chunk.type === 'RUN_FINISHED' && chunk.outcome?.type === 'interrupt'
          ? this.#delivery.beforePause(ctx)
          : this.#outbox.filter(chunk),
      onFinish: async (ctx) => {
        await this.#delivery.beforeFinish(ctx);
        this.#tools.extras.sendThrough(undefined);
        if (!this.#delivery.due) this.end();
      },
    };
  }

  /** Tools and results are taken last, when no other middleware can change them. */
  #last(): ChatMiddleware {
    return {
      name: 'toolrun:last',
      onConfig: (ctx, { tools }) => {
        this.#latest = { ctx, tools };
        this.#tools.extras.sendThrough(ctx);
        return { tools: this.#tools.wrap(tools) };
      },
      onAfterToolCall: (ctx, info) => {
        this.#tools.rethrowHookError(info.toolCallId);
        this.#outbox.sendResult(ctx, info, this.#tools);
      },
      onAbort: this.end,
      onError: this.end,
    };
  }

  #hooksWithReview(): Hooks {
    const { hooks } = this.options;
    const onAfterToolCall = async (call: FinishedCall) => {
      const { toolCallId, toolName } = call;
      const { extras } = this.#tools;
      const inBackground = extras.inBackground.delete(toolCallId);
      const own = await hooks?.onAfterToolCall?.(call);
      if (!this.#latest || !inBackground) return own;
      const { ctx, tools } = this.#latest;
      const tool = tools.find(({ name }) => name === toolName);
      const metadata = await checkMetadata(tool, extras.takeMetadata(toolCallId));
      const error = own?.result === undefined ? call.error : new Error(String(own.result));
      const reviewed = await review(
        this.others,
        ctx,
        { ...call, error, ...own },
        { tool, metadata },
      );
      this.#delivery.metadata.set(toolCallId, reviewed.metadata);
      return reviewed.replacement ?? own;
    };
    return withHooks(hooks, { onAfterToolCall });
  }
}

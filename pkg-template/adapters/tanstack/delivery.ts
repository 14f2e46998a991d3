// Carries background results to the model and to the client, whose histories have to agree.

import { type ChatMiddlewareContext, EventType, type ModelMessage } from '@tanstack/ai';
import type { AsyncResults, Executor } from '../../index.js';
import { mediaOf } from '../../wire/media.js';
import { isFailure } from '../../wire/status.js';
import type { Metadata } from './extras.js';
import type { Outbox } from './outbox.js';
import {
  errorOf,
  type Outcome,
  outputOf,
  resultChunk,
  resultMessage,
  withMedia,
} from './results.js';

/** A wait rejects only when the run is ended under it. */
const runEnded = (): undefined => undefined;

/** `chat()`'s own list, which it gives no other way to change once its last model call is made. */
const historyOf = (ctx: ChatMiddlewareContext): ModelMessage[] => ctx.messages as ModelMessage[];

const placeholderOf = (ctx: ChatMiddlewareContext, id: string): ModelMessage | undefined =>
  ctx.messages.findLast(({ toolCallId }) => toolCallId === id);

export class Delivery {
  /** The results that the run goes back to the model for. */
  due: AsyncResults | undefined;
  /** How many messages have been delivered. */
  count = 0;
  /** The metadata of finished calls, as other middleware left it. */
  readonly metadata = new Map<string, Metadata | undefined>();

  constructor(
    private readonly executor: Executor,
    private readonly outbox: Outbox,
    private readonly onUndelivered: (results: AsyncResults) => void,
  ) {}

  /** The messages to put before a model call. */
  take(ctx: ChatMiddlewareContext): ModelMessage[] {
    const ready = [this.takeDue(), this.executor.takeAsyncResults()];
    return ready.flatMap((results) => (results ? this.#announce(ctx, results) : []));
  }

  takeDue(): AsyncResults | undefined {
    const { due } = this;
    this.due = undefined;
    return due;
  }

  /** Waits for results to go on with. If the model cannot have them now, they join the history. */
  async beforeFinish(ctx: ChatMiddlewareContext): Promise<void> {
    const stoppedByStrategy = ctx.messages.at(-1)?.role === 'tool';
    if (!stoppedByStrategy) this.due = await this.executor.waitForContinuation().catch(runEnded);
    if (this.due) return;
    for await (const ready of this.#rest()) historyOf(ctx).push(this.#announce(ctx, ready));
  }

  /** No message may come between a paused call and its result, so results replace placeholders. */
  async beforePause(ctx: ChatMiddlewareContext): Promise<undefined> {
    for await (const ready of this.#rest()) {
      const placed = ready.results.map((each) => {
        const { toolCallId } = each;
        const ok = !isFailure(each.status);
        const result = ok ? outputOf(each) : { error: errorOf(each).message };
        const metadata = this.#takeMetadata(toolCallId);
        return this.#rewrite(ctx, { toolCallId, ok, result, metadata });
      });
      if (placed.includes(false)) this.onUndelivered(ready);
    }
  }

  async *#rest(): AsyncGenerator<AsyncResults> {
    const next = (): Promise<AsyncResults | undefined> =>
      this.executor.waitForAsyncResults().catch(runEnded);
    for (let ready = await next(); ready; ready = await next()) yield ready;
    // A call that was cancelled is not waited for, but the model should hear of it.
    const cancelled = this.executor.takeAsyncResults();
    if (cancelled) yield cancelled;
  }

  /** Changes a call's message in both histories, unless a middleware has trimmed it away. */
  #rewrite(ctx: ChatMiddlewareContext, outcome: Outcome): boolean {
    const placeholder = placeholderOf(ctx, outcome.toolCallId);
    if (!placeholder) return false;
    delete placeholder.metadata;
    Object.assign(placeholder, resultMessage(outcome));
    this.outbox.send(ctx, [resultChunk(ctx, outcome)]);
    return true;
  }

  #takeMetadata(toolCallId: string): Metadata | undefined {
    const metadata = this.metadata.get(toolCallId);
    this.metadata.delete(toolCallId);
    return metadata;
  }

  #announce(ctx: ChatMiddlewareContext, { message, results }: AsyncResults): ModelMessage {
    for (const { toolCallId } of results) {
      const metadata = this.#takeMetadata(toolCallId);
      const result = placeholderOf(ctx, toolCallId)?.content;
      if (metadata) this.#rewrite(ctx, { toolCallId, ok: true, result, metadata });
    }
    this.count++;
    const event = { messageId: ctx.createId('async-results'), timestamp: Date.now() };
    const metadata = { source: 'async-results' };
    this.outbox.send(ctx, [
      { ...event, type: EventType.TEXT_MESSAGE_START, role: 'user', metadata },
      { ...event, type: EventType.TEXT_MESSAGE_CONTENT, delta: message },
      { ...event, type: EventType.TEXT_MESSAGE_END },
    ]);
    const media = mediaOf(results);
    const content = media.length > 0 ? withMedia(message, media) : message;
    return { id: event.messageId, role: 'user', content, metadata };
  }
}

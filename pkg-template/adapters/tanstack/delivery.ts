// Carries background results to the model and to the client, whose histories have to agree.

import { type ChatMiddlewareContext, EventType, type ModelMessage } from '@tanstack/ai';
import type { AsyncResults, Executor } from '../../index.js';
import { mediaOf } from '../../wire/media.js';
import { isFailure } from '../../wire/status.js';
import type { Outbox } from './outbox.js';
import { errorOf, outputOf, resultChunk, withMedia } from './results.js';

/** A wait rejects only when the run is ended under it. */
const runEnded = (): undefined => undefined;

export class Delivery {
  /** The results that the run goes back to the model for. */
  due: AsyncResults | undefined;
  /** How many messages have been delivered. */
  count = 0;

  constructor(
    private readonly executor: Executor,
    private readonly outbox: Outbox,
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

  /** Waits for results once `chat()` is done. Those that the model cannot have now, the client keeps. */
  async finish(ctx: ChatMiddlewareContext, paused: boolean): Promise<void> {
    const stoppedByStrategy = ctx.messages.at(-1)?.role === 'tool';
    if (!paused && !stoppedByStrategy) {
      this.due = await this.executor.waitForContinuation().catch(runEnded);
      if (this.due) return;
    }
    const next = (): Promise<AsyncResults | undefined> =>
      this.executor.waitForAsyncResults().catch(runEnded);
    for (let ready = await next(); ready; ready = await next()) {
      this.#leaveWithClient(ctx, ready, paused);
    }
    // A call that was cancelled is not waited for, but the model should hear of it.
    const cancelled = this.executor.takeAsyncResults();
    if (cancelled) this.#leaveWithClient(ctx, cancelled, paused);
  }

  #leaveWithClient(ctx: ChatMiddlewareContext, ready: AsyncResults, paused: boolean): void {
    if (!paused) return void this.#announce(ctx, ready);
    // No message may come between a paused call and its result, so these replace their placeholders.
    const chunks = ready.results.map((each) => {
      const ok = !isFailure(each.status);
      const result = ok ? outputOf(each) : { error: errorOf(each).message };
      return resultChunk(ctx, { toolCallId: each.toolCallId, ok, result });
    });
    this.outbox.send(ctx, chunks);
  }

  #announce(ctx: ChatMiddlewareContext, { message, results }: AsyncResults): ModelMessage {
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

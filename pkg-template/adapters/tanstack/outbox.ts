// Sends events of any type from a middleware, which by itself can send only custom ones.

import type { AfterToolCallInfo, ChatMiddlewareContext, StreamChunk } from '@tanstack/ai';
import { resultChunk } from './results.js';
import type { ChatTools } from './tools.js';

export class Outbox {
  /** What each custom event stands for. It carries nothing itself, so nothing can leak from it. */
  readonly #envelopes = new WeakMap<object, StreamChunk[]>();
  readonly #sentEarly = new Set<string>();

  send(ctx: ChatMiddlewareContext, chunks: StreamChunk[]): void {
    const envelope = {};
    this.#envelopes.set(envelope, chunks);
    ctx.emitCustomEvent('toolrun', envelope);
  }

  /** Sends a call's result ahead of its batch. No middleware may change it after this. */
  sendResult(ctx: ChatMiddlewareContext, info: AfterToolCallInfo, tools: ChatTools): void {
    // Only `chat()` knows how it will word a call that it refused.
    if (!info.ok && !tools.outcomes.has(info.toolCallId)) return;
    const result = 'result' in info ? info.result : { error: (info.error as Error).message };
    this.#sentEarly.add(info.toolCallId);
    this.send(ctx, [resultChunk(ctx, { ...info, result })]);
  }

  /** For `onChunk`: opens our envelopes, and drops the batch's copy of a result already sent. */
  filter(chunk: StreamChunk): StreamChunk[] | null | undefined {
    if (chunk.type === 'CUSTOM') return this.#envelopes.get(chunk.value);
    const repeat = chunk.type === 'TOOL_CALL_RESULT' && this.#sentEarly.delete(chunk.toolCallId);
    return repeat ? null : undefined;
  }
}

// Joins a `chat()` and its continuations into the stream of one run.

import { type ModelMessage, type StreamChunk, withTanstackMetadata } from '@tanstack/ai';
import type { ChatRun } from './run.js';

/** Calls `chat()`: as the application asked, or with these changes to go on. */
export type Start = (changes?: {
  messages: ModelMessage[];
  runId: string | undefined;
}) => AsyncIterable<StreamChunk>;

type Finished = Extract<StreamChunk, { type: 'RUN_FINISHED' }>;

/** `close` is awaited when the run is over. */
export function streamRun(
  run: ChatRun,
  start: Start,
  close: () => Promise<unknown>,
  signal: AbortSignal | undefined,
): AsyncIterableIterator<StreamChunk> {
  const chunks = join(run, start(), start, close, signal);
  return {
    [Symbol.asyncIterator]() {
      return this;
    },
    next: () => chunks.next(),
    // A generator would leave only after the tool that it is waiting for.
    return() {
      run.end();
      return chunks.return(undefined);
    },
  };
}

async function* join(
  run: ChatRun,
  first: AsyncIterable<StreamChunk>,
  start: Start,
  close: () => Promise<unknown>,
  signal: AbortSignal | undefined,
): AsyncGenerator<StreamChunk, undefined> {
  let runId: string | undefined;
  signal?.addEventListener('abort', run.end);
  try {
    for (let chunks = first; ; ) {
      let finished: Finished | undefined;
      for await (const chunk of chunks) {
        if (chunk.type === 'RUN_FINISHED' && endsRun(chunk)) finished = chunk;
        else if (chunk.type !== 'RUN_STARTED' || runId === undefined) yield chunk;
        if (chunk.type === 'RUN_STARTED') runId ??= chunk.runId;
        if (chunk.type === 'RUN_ERROR') return;
      }
      if (signal?.aborted) return;
      const messages = run.continuation;
      // Marked as `chat()` marks a turn that it will follow with another, and with its usage.
      if (finished) {
        yield messages ? withTanstackMetadata(finished, { finishReason: 'tool_calls' }) : finished;
      }
      if (!messages) return;
      chunks = start({ messages, runId });
    }
  } finally {
    signal?.removeEventListener('abort', run.end);
    run.end();
    await close();
  }
}

/** `chat()` sends `RUN_FINISHED` after each model call, and this is how its client tells the last. */
function endsRun({ outcome, metadata }: Finished): boolean {
  const { finishReason, loopStopped } = metadata?.tanstack ?? {};
  return finishReason !== 'tool_calls' || outcome?.type === 'interrupt' || loopStopped === true;
}

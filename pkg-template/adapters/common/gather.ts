// For hosts that call each tool's `execute` themselves: makes one batch of a turn's calls again.

import type { Executor, OnResult, RunOptions, ToolResult } from '../../index.js';
import { mayPrecedeFailure } from './host-run.js';

interface Call {
  id: string;
  name: string;
  arguments: unknown;
}

interface Waiting {
  call: Call;
  resolve(result: ToolResult): void;
  reject(error: unknown): void;
}

/**
 * Gives a function that runs one call. Calls made in the same tick share a batch, so a hook that
 * throws skips those not yet started and reaches `onError` once. Each promise resolves as its own
 * call settles, and rejects only if that failure left the call without a result.
 */
export function gather(
  executor: Executor,
  onResult: OnResult | undefined,
): (call: Call, options: RunOptions) => Promise<ToolResult> {
  let gathering: Map<string, Waiting> | undefined;

  async function run(batch: Map<string, Waiting>, options: RunOptions): Promise<void> {
    if (gathering === batch) gathering = undefined;
    const waiting = [...batch.values()];
    try {
      const results = await executor.execute(
        waiting.map(({ call }) => call),
        {
          ...options,
          onResult(result) {
            if (!mayPrecedeFailure(result)) batch.get(result.toolCallId)?.resolve(result);
            return onResult?.(result);
          },
        },
      );
      for (const [index, result] of results.entries()) waiting[index]?.resolve(result);
    } catch (error) {
      for (const { reject } of waiting) reject(error);
    }
  }

  return (call, options) =>
    new Promise((resolve, reject) => {
      // Results find their way back by id, so a repeated one opens another batch.
      if (!gathering || gathering.has(call.id)) {
        const batch = new Map<string, Waiting>();
        gathering = batch;
        queueMicrotask(() => run(batch, options));
      }
      gathering.set(call.id, { call, resolve, reject });
    });
}

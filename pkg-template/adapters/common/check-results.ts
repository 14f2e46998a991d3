import type { AsyncResults, ToolResult } from '../../index.js';

/** What `execute`, `takeAsyncResults` or `waitForAsyncResults` gave. */
export type Results = readonly ToolResult[] | AsyncResults | undefined;

/** Refuses anything else, which is most often the promise of it. */
export function checkResults(results: Results, taker: string): void {
  const isBatch = Array.isArray(results) && results.every((result) => result?.toolCallId);
  if (!results || isBatch || Array.isArray((results as AsyncResults).results)) return;
  const problem =
    typeof (results as { then?: unknown }).then === 'function'
      ? 'was given a promise. Await it first'
      : 'takes what execute, takeAsyncResults or waitForAsyncResults gave';
  throw new TypeError(`toolrun: ${taker} ${problem}.`);
}

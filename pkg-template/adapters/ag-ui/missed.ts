// A continuation can run while no response is open: for a deferred call, or without `untilIdle`.

import type { Message as ClientMessage } from '@ag-ui/core';
import type { Message } from '../../index.js';

/** Where the continuations that this client has missed begin, or else the history's length. */
export function firstMissed(history: readonly Message[], held: ClientMessage[]): number {
  // A client that sends no history does not say what it lacks.
  if (!held.some((message) => message?.role === 'assistant')) return history.length;
  const texts = new Set(held.map((message) => message?.role === 'user' && textOf(message.content)));
  // What it has had no answer to: results are here if their continuation failed.
  const tail = held.slice(held.findLastIndex((message) => message?.role !== 'user') + 1);
  const unanswered = new Set(tail.map(({ content }) => textOf(content)));
  let first = history.length;
  for (let index = first - 1; index >= 0; index--) {
    const message = history[index];
    if (message?.role !== 'user') continue;
    // The response to its own last message brought it up to there.
    if (message.source !== 'async-results') break;
    if (!texts.has(textOf(message.content))) first = index;
    else if (unanswered.has(textOf(message.content))) first = index + 1;
  }
  return first;
}

/** The text of a message of background results, which comes before any media. */
export function textOf(content: unknown): string {
  return Array.isArray(content) ? content[0]?.text : (content as string);
}

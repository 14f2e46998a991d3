// A request to the host's `onToolExecute`, and what the host has said about it so far.

import { Feed } from '../link/feed.js';
import type { Link } from '../link/link.js';
import type { Status, ToolExecuteBatchRequest, ToolExecuteResult } from '../types/results.js';
import { messageOf } from '../values/text.js';
import { Tag } from '../wasm/index.js';
import type { Call } from './call.js';
import { fireAndForget } from './emitter.js';

/** How the engine reads an outcome from outside: its subject, its status, and an output or error. */
export type Outcome<Subject = string> = [Subject, Status, unknown];

export function outcomeOf(result: ToolExecuteResult): Outcome {
  const { toolCallId, status, content, errorMessage } = result;
  if (status === 'success' || (status === undefined && !errorMessage))
    return [String(toolCallId), 'success', content];
  const message = errorMessage || (content ? messageOf(content) : 'The tool failed');
  return [String(toolCallId), 'error', new Error(message)];
}

export class HostRequest {
  readonly reports: Feed;
  readonly #calls: readonly Call[];
  readonly #controller = new AbortController();

  constructor(link: Link, calls: readonly Call[]) {
    this.reports = new Feed(link);
    this.#calls = calls;
  }

  send(
    handler: (request: ToolExecuteBatchRequest) => unknown,
    ids: string[],
    early: boolean,
  ): void {
    const calls = this.#calls;
    for (const call of calls) call.running = call.started = true;
    const reject = (error: unknown): void => this.reports.end(Tag.Threw, error);
    const read = (results: readonly ToolExecuteResult[]): Outcome[] =>
      results.filter(Boolean).map(outcomeOf);
    const fields = {
      toolCalls: calls.map(({ name, args }, index) => ({ id: ids[index] as string, name, args })),
      resolve: (results: readonly ToolExecuteResult[]) =>
        fireAndForget(() => {
          const outcomes = read(results ?? []);
          // They have ended, so a cancel in this same tick must not replace their results.
          for (const call of calls) call.running = false;
          this.reports.end(Tag.Ok, outcomes);
        }, reject),
      reject,
      ...(early && {
        onResult: (result: ToolExecuteResult) => {
          if (result) this.reports.push(read([result]), true);
        },
      }),
      signal: this.#controller.signal,
      context: calls[0]?.context,
    };
    fireAndForget(() => handler(fields), reject);
  }

  abandon(): void {
    this.reports.end(Tag.Ok);
    this.#controller.abort(this.#calls.findLast((call) => call.aborted)?.aborted?.reason);
  }
}

// The tool calls of one LibreChat run.

import type { AnyTool, Executor } from '../../index.js';
import { endRun, IN_FOREGROUND, mayLeaveBatch, mayPrecedeFailure } from '../common/host-run.js';
import { executorOf } from '../common/options.js';
import { fieldsOf } from '../common/tool-fields.js';
import { allowsBackground, Delivery } from './background.js';
import type { Batch, Graph } from './host.js';
import type { LibreChatContext, LibreChatOptions } from './options.js';
import { toHostResult } from './results.js';

/** The most that LibreChat shows of a tool's result. */
const HOST_LIMIT = 400_000;

const usesBackground = ({ tools = [] }: LibreChatOptions): boolean =>
  // What is not a list is for `Executor.create` to refuse.
  Array.isArray(tools) &&
  tools.some((tool) => mayLeaveBatch('definition' in tool ? tool.definition : tool));

export function createExecutor(options: LibreChatOptions): Executor<LibreChatContext> {
  // LibreChat shortens a tool's result by itself, but not a message that carries one.
  const limit = usesBackground(options) ? HOST_LIMIT : Number.POSITIVE_INFINITY;
  return executorOf({ ...options, maxResultChars: options.maxResultChars ?? limit });
}

export class HostRun {
  ended = false;
  failure: { error: unknown } | undefined;
  readonly #executor: Executor<LibreChatContext>;
  #delivery: Delivery | undefined;

  constructor(
    private readonly options: LibreChatOptions,
    /** A subagent's batches come without one. */
    private readonly graph: Graph | undefined,
    private readonly context: LibreChatContext,
  ) {
    this.#executor = createExecutor(options);
    if (usesBackground(options)) {
      if (!graph || !allowsBackground(graph)) {
        this.#executor.setTools(options.tools?.map(inForeground) ?? []);
      } else if (!graph.hookRegistry) throw undeliverable();
    }
    options.onExecutor?.(this.#executor, context);
    if (graph) onceOver(graph, this.end);
  }

  async execute(batch: Batch, context: LibreChatContext): Promise<void> {
    const results = await this.#executor.execute(batch.toolCalls, {
      signal: batch.signal,
      context,
      onResult: (result) => {
        if (!mayPrecedeFailure(result)) batch.onResult?.(toHostResult(result));
        return this.options.onResult?.(result);
      },
    });
    if (batch.signal?.aborted) this.end();
    if (this.#executor.getPendingAsyncTools().length > 0) this.#deliver();
    batch.resolve(results.map(toHostResult));
  }

  fail(error: unknown): void {
    this.failure = { error };
    this.end();
  }

  /** Stops the run's tools. A later batch of the same graph gets a new `HostRun`. */
  readonly end = (): void => {
    this.ended = true;
    endRun(this.#executor, this.context, this.options, this.#delivery?.stop());
  };

  #deliver(): void {
    const { graph } = this;
    const registry = graph?.hookRegistry;
    if (!graph || !registry || !allowsBackground(graph)) throw undeliverable();
    this.#delivery ??= new Delivery(this.#executor, graph, registry, this.end);
  }
}

/** No hook tells of a halt, nor of whose run has failed. Every ending but a pause makes this call. */
function onceOver(graph: Graph, end: () => void): void {
  const { closeUnfinishedRunSteps } = graph;
  graph.closeUnfinishedRunSteps = (...args) => {
    graph.closeUnfinishedRunSteps = closeUnfinishedRunSteps;
    end();
    return graph.closeUnfinishedRunSteps(...args);
  };
}

function inForeground(tool: AnyTool<LibreChatContext>): AnyTool<LibreChatContext> {
  return 'definition' in tool
    ? { execute: tool.execute?.bind(tool), definition: { ...tool.definition, ...IN_FOREGROUND } }
    : { ...fieldsOf(tool), ...IN_FOREGROUND };
}

function undeliverable(): Error {
  return new Error(
    'toolrun: this run cannot take background results. Pass `hooks: new HookRegistry()` to ' +
      'Run.create, and call ctx.defer only where docs/librechat.md allows background tools.',
  );
}

// A run's executor. The SDK takes any throw for the tool's failure and carries on, so a hook's
// failure is kept here, for the run to throw between steps.

import { type AnyTool, Executor, type Hooks, type ToolResult } from '../../index.js';
import { gather } from '../common/gather.js';
import { withHooks } from '../common/options.js';
import type { ToolrunOptions } from './types.js';

export class Batches {
  readonly executor: Executor;
  /** The ids of the calls that a hook's failure left with no result to emit. */
  readonly unreported = new Set<string>();
  readonly #gather: ReturnType<typeof gather>;
  readonly #failedResults = new Map<string, ToolResult>();
  #failure: { error: unknown } | undefined;

  constructor(
    { onExecutor, ...options }: ToolrunOptions,
    tools: AnyTool[],
    private readonly signal: AbortSignal,
    private readonly context: unknown,
  ) {
    this.executor = Executor.create({ ...options, tools, hooks: this.#watch(options.hooks) });
    this.#gather = gather(this.executor, options.onResult);
    onExecutor?.(this.executor, context);
  }

  /** Resolves to what the history should say of the call, as soon as that is known. */
  async run(call: { id: string; name: string; arguments: unknown }): Promise<ToolResult> {
    // Under `toolCallConcurrency`, a step's calls go on arriving after a failure.
    if (this.#failure) this.unreported.add(call.id);
    const signal = this.#failure ? AbortSignal.abort() : this.signal;
    try {
      return await this.#gather(call, { signal, context: this.context });
    } catch (error) {
      this.#failure ??= { error };
      this.unreported.add(call.id);
      return this.#failedResults.get(call.id) ?? Promise.reject(error);
    }
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  /** A failed batch's results are only given to `onError`, and the history needs them. */
  #watch(hooks: Hooks = {}): Hooks {
    return withHooks(hooks, {
      onError: (error, info) => {
        const isRepeat = info.results && this.#failedResults.size > 0;
        for (const result of info.results ?? []) this.#failedResults.set(result.toolCallId, result);
        if (isRepeat) return undefined;
        if (hooks.onError) return hooks.onError(error, info);
        return info.results ? undefined : console.error(`toolrun: error in ${info.phase}:`, error);
      },
    });
  }
}

import { HookBridge } from './bridge/hooks.js';
import { Conversation, connect } from './conversation.js';
import { refuse } from './setup/check.js';
import { Call } from './state/call.js';
import type { ToolEvents } from './types/events.js';
import type { ExecuteOptions, ExecutorOptions, RunOptions } from './types/options.js';
import type { AsyncResults, ToolResult } from './types/results.js';
import type { AnyContext, ToolCall } from './types/tools.js';
import { Request } from './wasm/index.js';

/** Runs one conversation's tool calls, for a program that owns its loop. */
export class Executor<Context = AnyContext> extends Conversation<Context, ToolEvents> {
  readonly #bridge: HookBridge;

  private constructor(bridge: HookBridge) {
    super(bridge, false);
    this.#bridge = bridge;
  }

  /** Makes an executor. Throws, naming the field and the fix, if an option is wrong. */
  static create<Context = AnyContext>(options: ExecutorOptions<Context> = {}): Executor<Context> {
    return new Executor(connect(HookBridge, options, false));
  }

  /**
   * Runs calls in parallel, and resolves to one result for each, in call order. `onResult` gets
   * each as it lands. It also resolves when aborted, and rejects only if a hook or the host fails.
   */
  execute(calls: readonly ToolCall[], options?: ExecuteOptions<Context>): Promise<ToolResult[]> {
    return this.request(Request.Execute, options, (execution) => {
      if (!Array.isArray(calls)) refuse('calls', 'must be an array.');
      return Array.from(calls, (call) => Call.from(call, execution, this.#bridge.emitter));
    });
  }

  /** Takes the background results that are queued now, to put before the next model call. */
  takeAsyncResults(): AsyncResults | undefined {
    return this.#bridge.core.takeResults(this.#bridge);
  }

  /**
   * Waits for the next window of background results, to go back to the model with.
   * Resolves to `undefined` if there will be none. On abort it rejects, and they stay queued.
   */
  waitForAsyncResults(options?: Pick<RunOptions, 'signal'>): Promise<AsyncResults | undefined> {
    return this.request(Request.WaitForResults, options);
  }

  /**
   * {@link waitForAsyncResults} within the limits of `asyncTools`. With `autoContinue` off, or after
   * `maxContinuations` in a row, it resolves to `undefined` at once and the results stay queued.
   * Call it until it gives `undefined`, which starts the count anew.
   */
  waitForContinuation(options?: Pick<RunOptions, 'signal'>): Promise<AsyncResults | undefined> {
    return this.request(Request.WaitForContinuation, options);
  }
}

import type { HookBridge } from './bridge/hooks.js';
import { Execution } from './link/execution.js';
import { refuse } from './setup/check.js';
import { checkListener } from './setup/listeners.js';
import { checkOptions, engineSettings, type Kept, keep, type Options } from './setup/options.js';
import { Toolset } from './setup/toolset.js';
import type { Outcome } from './state/request.js';
import type { Listener, ToolEvents } from './types/events.js';
import type { ExecuteOptions, RunOptions } from './types/options.js';
import type { PendingAsyncTool, Settlement } from './types/results.js';
import type { AnyTool, ToolDefinition } from './types/tools.js';
import { copy, copyToShow, isRecord } from './values/data.js';
import { Core, load, Request } from './wasm/index.js';

/** @internal Starts the engine's half of a conversation, and gives the bridge to it. */
export function connect<B extends HookBridge>(
  Kind: new (core: Core, options: Kept, toolset: Toolset) => B,
  options: Options,
  isAgent: boolean,
): B {
  checkOptions(options, isAgent);
  const toolset = Toolset.of(options.tools ?? [], options, isAgent);
  load();
  return new Kind(new Core(engineSettings(options)), keep(options), toolset);
}

/** What an `Executor` and an `Agent` share: tools, events and background calls. */
export abstract class Conversation<Context, Events extends ToolEvents> {
  readonly #bridge: HookBridge;
  readonly #isAgent: boolean;

  /** @internal */
  constructor(bridge: HookBridge, isAgent: boolean) {
    if (!bridge?.core)
      refuse(
        'new',
        `is not how to make one. Use ${isAgent ? 'Agent' : 'Executor'}.create(options).`,
      );
    this.#bridge = bridge;
    this.#isAgent = isAgent;
  }

  /** The tools as a model is told of them, in JSON Schema. */
  definitions(): ToolDefinition[] {
    return copy(this.#bridge.toolset.definitions) as ToolDefinition[];
  }

  /** Replaces the tools. Calls that have begun keep the ones they had. */
  setTools(tools: readonly AnyTool<Context>[]): void {
    this.#bridge.toolset = Toolset.of(tools, this.#bridge.options, this.#isAgent);
  }

  /** Subscribes to an event, and returns the function that unsubscribes. */
  on<Type extends keyof Events & string>(type: Type, listener: Listener<Events[Type]>): () => void {
    return this.#subscribe(type, listener, false);
  }

  /** Subscribes to the next event of this type only. */
  once<Type extends keyof Events & string>(
    type: Type,
    listener: Listener<Events[Type]>,
  ): () => void {
    return this.#subscribe(type, listener, true);
  }

  /** Unsubscribes a listener. */
  off<Type extends keyof Events & string>(type: Type, listener: Listener<Events[Type]>): void {
    this.#bridge.emitter.off(type, listener);
  }

  /** Whether any background call is still running. */
  hasPendingAsyncTools(): boolean {
    return this.#bridge.core.hasPending();
  }

  /** The background calls that are running, or whose results the model has not had yet. */
  getPendingAsyncTools(): PendingAsyncTool[] {
    return this.#bridge.pendingCalls().map((call) => ({
      ...call,
      args: copyToShow(call.args),
      ...('data' in call && { data: copyToShow(call.data) }),
    }));
  }

  /** Cancels a background call, and says whether it was running. The model is told later. */
  cancelAsyncTool(toolCallId: string): boolean {
    return this.#bridge.core.cancel(this.#bridge, String(toolCallId));
  }

  /** Cancels every background call, and drops the results that are not yet delivered. */
  cancelAllAsyncTools(): void {
    this.#bridge.core.cancelAll(this.#bridge);
  }

  /**
   * Gives a deferred call its outcome, and resolves once that is queued and checkpointed.
   * Resolves to `false` for a repeat, or an id that no call waits on.
   */
  settle(toolCallId: string, outcome: Settlement, options?: RunOptions<Context>): Promise<boolean> {
    const kind = this.#isAgent ? Request.SettleAndContinue : Request.Settle;
    return this.request(kind, options, (): Outcome[] => {
      if (!isRecord(outcome)) refuse('settle', 'takes { result } or { error }.');
      const { result, error } = outcome as Record<string, unknown>;
      const failed =
        'error' in outcome && ((error ?? undefined) !== undefined || !('result' in outcome));
      return [
        failed ? [String(toolCallId), 'error', error] : [String(toolCallId), 'success', result],
      ];
    });
  }

  /** Aborts all work and refuses more. Deferred calls are left to whoever restores them. */
  destroy(): void {
    const bridge = this.#bridge;
    bridge.core.destroy(
      bridge,
      bridge.hold(new DOMException('The conversation was destroyed', 'AbortError')),
    );
    bridge.emitter.close();
  }

  /** The same as {@link destroy}, for `using`. */
  [Symbol.dispose](): void {
    this.destroy();
  }

  /** @internal Starts a request. A mistake in its argument rejects, like any other failure. */
  protected request<T>(
    kind: Request,
    options: ExecuteOptions | undefined,
    argument?: (execution: Execution) => unknown,
  ): Promise<T> {
    try {
      const execution = new Execution(options);
      return this.#bridge.request(execution, kind, argument?.(execution));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #subscribe(type: string, listener: (payload: never) => unknown, once: boolean): () => void {
    checkListener(type, listener, this.#isAgent);
    return this.#bridge.emitter.on(type, listener, once);
  }
}

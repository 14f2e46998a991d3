import type { Execution } from '../link/execution.js';
import type { AgentEvent, AgentEvents } from '../types/events.js';
import type { ErrorInfo } from '../types/options.js';
import { isThenable } from '../values/data.js';

export type EventType = keyof AgentEvents;
type Subscription = { listener(payload: never): unknown; once: boolean };

/** Sees every event, and `undefined` when there will be no more. */
type Tap = (event: AgentEvent | undefined) => void;

/** Calls user code that nobody waits for. Whatever it throws, now or later, goes to `onError`. */
export function fireAndForget(run: () => unknown, onError: (error: unknown) => void): void {
  try {
    const outcome = run();
    if (isThenable(outcome)) outcome.then(undefined, onError);
  } catch (error) {
    onError(error);
  }
}

type Owner = { core: { listen(): void }; tellError(error: unknown, info: ErrorInfo): void };

const NO_TAPS: readonly Tap[] = [];

export class Emitter {
  closed = false;
  // The lists are replaced and never changed, so a listener may subscribe or leave while called.
  #subscriptions: Map<string, readonly Subscription[]> | undefined;
  #taps: readonly Tap[] = NO_TAPS;
  readonly #owner: Owner;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  on(type: string, listener: Subscription['listener'], once: boolean): () => void {
    const subscription = { listener, once };
    this.#owner.core.listen();
    this.#subscriptions ??= new Map();
    this.#subscriptions.set(type, [...(this.#subscriptions.get(type) ?? []), subscription]);
    return () => this.#remove(type, (other) => other === subscription);
  }

  off(type: string, listener: Subscription['listener']): void {
    this.#remove(type, (subscription) => subscription.listener === listener);
  }

  tap(tap: Tap): () => void {
    this.#owner.core.listen();
    this.#taps = [...this.#taps, tap];
    return () => {
      this.#taps = this.#taps.filter((other) => other !== tap);
    };
  }

  close(): void {
    this.closed = true;
    for (const tap of this.#taps) tap(undefined);
  }

  wants(type: EventType): boolean {
    return this.#taps.length > 0 || this.#subscriptions?.has(type) === true;
  }

  emit<Type extends EventType>(type: Type, execution: Execution, fields: AgentEvents[Type]): void {
    if (this.wants(type)) this.#send(type, execution, fields);
  }

  #send(type: EventType, execution: Execution, fields: unknown): void {
    const payload = { executionId: execution.id, timestamp: Date.now(), ...(fields as object) };
    // Taps first: a listener may cause further events, which belong after this one.
    for (const tap of this.#taps) tap({ type, ...payload } as AgentEvent);
    for (const subscription of this.#subscriptions?.get(type) ?? []) {
      if (subscription.once && !this.#remove(type, (other) => other === subscription)) continue;
      const { listener } = subscription;
      fireAndForget(
        () => listener(payload as never),
        (error) => this.#owner.tellError(error, { phase: 'listener' }),
      );
    }
  }

  #remove(type: string, chosen: (subscription: Subscription) => boolean): boolean {
    const before = this.#subscriptions?.get(type) ?? [];
    const rest = before.filter((subscription) => !chosen(subscription));
    if (rest.length > 0) this.#subscriptions?.set(type, rest);
    else this.#subscriptions?.delete(type);
    return rest.length < before.length;
  }
}

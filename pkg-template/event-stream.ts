import type { AgentEvent } from './types/events.js';

type Next = IteratorResult<AgentEvent, undefined>;

/**
 * Events, kept until they are read. A generator would not do: its `return` waits for the next
 * event, so a reader could not leave while a tool hangs.
 */
export class EventStream implements AsyncIterableIterator<AgentEvent, undefined> {
  #events: AgentEvent[] = [];
  #read = 0;
  readonly #readers: ((next: Promise<Next>) => void)[] = [];
  #ended = false;
  #failure: { error: unknown } | undefined;
  readonly #onEnd: () => void;

  /** `onEnd` is called once, when the stream ends or its reader leaves. */
  constructor(onEnd: () => void) {
    this.#onEnd = onEnd;
  }

  push(event: AgentEvent): void {
    if (this.#ended) return;
    this.#events.push(event);
    this.#readers.shift()?.(this.next());
  }

  /** The reader gets what is left, and then the failure if there is one. */
  end(failure?: { error: unknown }): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#failure = failure;
    this.#onEnd();
    for (const reader of this.#readers.splice(0)) reader(this.next());
  }

  next(): Promise<Next> {
    const value = this.#events[this.#read];
    if (value) {
      if (++this.#read === this.#events.length) this.#clear();
      return Promise.resolve({ done: false, value });
    }
    if (!this.#ended) return new Promise((resolve) => this.#readers.push(resolve));
    const failure = this.#failure;
    this.#failure = undefined;
    return failure
      ? Promise.reject(failure.error)
      : Promise.resolve({ done: true, value: undefined });
  }

  return(): Promise<Next> {
    this.#clear();
    this.#failure = undefined;
    this.end();
    return this.next();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #clear(): void {
    this.#events = [];
    this.#read = 0;
  }
}

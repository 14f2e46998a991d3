// The JS end of the boundary: the answers that Rust waits for, and the polling of its tasks.

import { isThenable } from '../values/data.js';
import { type Core, type Request, Tag } from '../wasm/index.js';
import { Clock } from './clock.js';
import { Execution } from './execution.js';
import { HeldValues } from './held-values.js';

/** A slot and a {@link Tag} in one number. */
export type Answer = number;
const TAGS = 8;

/** Stands in a slot while Rust waits for an answer. Rust frees the slot when it stops waiting. */
export class Wait {
  readonly slot: number;

  constructor(values: HeldValues) {
    this.slot = values.hold(this);
  }

  /** The answer that tells Rust to wait. */
  get later(): Answer {
    return this.slot * TAGS + Tag.Later;
  }
}

/** What polls one task. Between polls it holds the function that asks for the next. */
type Driver = { resume: (() => void) | undefined };

/** How many polls are on the stack, as they are when a tool runs another agent. */
let nesting = 0;
const MAX_NESTING = 16;

export class Link extends HeldValues {
  readonly #clock = new Clock(this);
  #fault: Error | undefined;

  constructor(readonly core: Core) {
    super();
  }

  error(message: string): number {
    return this.hold(new Error(message));
  }

  now(): number {
    return this.#clock.now();
  }

  setAlarm(at: number | undefined, keepAlive: boolean): void {
    this.#clock.setAlarm(at, keepAlive);
  }

  ring(): void {
    this.core.ring(this);
  }

  answer(tag: Tag, value?: unknown): Answer {
    return this.hold(value) * TAGS + tag;
  }

  #isAwaited(wait: Wait): boolean {
    return this.get(wait.slot) === wait;
  }

  /** Ends a wait, unless Rust has moved on. */
  reply(wait: Wait, tag: Tag, value?: unknown): void {
    if (this.#isAwaited(wait)) this.core.answer(this, wait.slot, this.answer(tag, value));
  }

  /** Ends a wait with an answer that is only made if Rust still wants one. */
  replyWith(wait: Wait, make: () => Answer): void {
    if (this.#isAwaited(wait)) this.core.answer(this, wait.slot, make());
  }

  /** Runs user code, which may be async and may throw, and has `read` answer for what it gives. */
  ask<T>(run: () => T | PromiseLike<T>, read: (value: T) => Answer): Answer {
    try {
      const value = run();
      if (!isThenable(value)) return read(value);
      const promise = Promise.resolve(value);
      const wait = new Wait(this);
      promise.then(
        (settled) => this.replyWith(wait, () => this.attempt(() => read(settled as T))),
        (error) => this.replyWith(wait, () => this.answer(Tag.Threw, error)),
      );
      return wait.later;
    } catch (error) {
      return this.answer(Tag.Threw, error);
    }
  }

  /** Makes an answer in a way that may throw, as reading any value of the user's may. */
  attempt(make: () => Answer): Answer {
    try {
      return make();
    } catch (error) {
      return this.answer(Tag.Threw, error);
    }
  }

  /** Has the engine do something for a caller, in the caller's async context. */
  request<T>(
    execution: Execution,
    kind: Request,
    argument?: unknown,
    untilIdle = false,
  ): Promise<T> {
    if (this.#fault) return Promise.reject(this.#fault);
    const driver = this.#driver();
    const caller = this.hold(execution);
    const done = execution.begin<T>(this, caller);
    this.core.request(this, driver, caller, kind, this.hold(argument), untilIdle);
    execution.obeySignal();
    // A stack that overflowed inside wasm would damage every conversation, so start a new one.
    if (nesting < MAX_NESTING) this.#poll(driver);
    else this.#pollSoon(driver);
    return done;
  }

  /** Aborts this caller's request or, with no caller, whichever run is under way. */
  abort(caller: number | undefined, reason: unknown): void {
    this.core.abort(this, caller, this.hold(reason));
  }

  finish(caller: number, ok: number, value: number): void {
    this.get<Execution>(caller).end(!!ok, this.get(value));
  }

  /** A driver for work that the engine began outside any request. */
  launch(): number {
    const driver = this.#driver();
    this.#pollSoon(driver);
    return driver;
  }

  wake(driver: number): void {
    this.get<Driver>(driver).resume?.();
  }

  #driver(): number {
    return this.hold({ resume: undefined } satisfies Driver);
  }

  #pollSoon(driver: number): void {
    void Promise.resolve().then(() => this.#poll(driver));
  }

  #poll(driver: number): void {
    if (this.#fault) return;
    nesting++;
    try {
      if (!this.core.poll(this, driver)) this.#park(driver);
    } catch (cause) {
      this.#break(cause);
    } finally {
      nesting--;
    }
  }

  /** A promise's reaction runs in the async context that added it, whoever resolves the promise. */
  #park(driver: number): void {
    const woken = new Promise<void>((resume) => {
      this.get<Driver>(driver).resume = resume;
    });
    void woken.then(() => this.#poll(driver));
  }

  /** A trap, or an exception that crossed Rust, leaves the engine midway. Nothing may wait on it. */
  #break(cause: unknown): void {
    const fault = new Error('toolrun: the engine failed, and this conversation cannot go on', {
      cause,
    });
    this.#fault = fault;
    this.#clock.setAlarm(undefined, false);
    const told = this.everything.filter((value) => Execution.is(value) && value.end(false, fault));
    if (told.length === 0) console.error(fault);
  }
}

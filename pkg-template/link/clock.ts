// A conversation's clock and its one timer. Globals are looked up when used, so fake timers work.

/** `setTimeout` takes anything longer for 1 ms. */
const LONGEST_DELAY = 2 ** 31 - 1;

type Timer = ReturnType<typeof setTimeout>;

export class Clock {
  readonly #owner: { ring(): void };
  #timer: Timer | undefined;
  #at: number | undefined;
  /** How far the timers have run ahead of the clock, as they do when only they are faked. */
  #lead = 0;

  constructor(owner: { ring(): void }) {
    this.#owner = owner;
  }

  now(): number {
    return performance.now() + this.#lead;
  }

  setAlarm(at: number | undefined, keepAlive: boolean): void {
    if (at !== this.#at) {
      clearTimeout(this.#timer);
      this.#at = at;
      this.#timer = at === undefined ? undefined : this.#start(at);
    }
    // Only servers have these. A page stays open whatever its timers do.
    if (keepAlive) this.#timer?.ref?.();
    else this.#timer?.unref?.();
  }

  #start(at: number): Timer {
    const now = this.now();
    const due = Math.min(at, now + LONGEST_DELAY);
    const ring = (): void => {
      this.#timer = this.#at = undefined;
      // A timer may fire a little early. It is right, and the clock is put forward to agree.
      if (due > this.now()) this.#lead += due - this.now() + 1e-6;
      this.#owner.ring();
    };
    return setTimeout(ring, Math.max(0, Math.ceil(due - now - 1e-3)));
  }
}

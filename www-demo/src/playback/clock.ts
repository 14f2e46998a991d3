/** How long the clock goes on once nothing is at work. */
const PATIENCE_MS = 1500;

/**
 * Milliseconds since a scenario began. Long waits for the visitor are cut short, or a minute's
 * thought over an approval would squeeze the rest of the timeline into a sliver.
 */
export class Clock {
  /** The moments at which time was left out. */
  readonly cuts: number[] = [];
  /** The moment of the latest change. */
  latest = 0;
  #origin = performance.now();
  #stopsAt = PATIENCE_MS;

  get now(): number {
    return Math.min(performance.now() - this.#origin, this.#stopsAt);
  }

  get stopped(): boolean {
    return this.now === this.#stopsAt;
  }

  /** Notes a change, and gives its moment. */
  stamp(): number {
    this.latest = this.now;
    if (this.latest === this.#stopsAt) {
      this.cuts.push(this.latest);
      this.#origin = performance.now() - this.latest;
    }
    return this.latest;
  }

  /** Says whether anything is at work after the latest change. */
  setBusy(busy: boolean): void {
    this.#stopsAt = busy ? Number.POSITIVE_INFINITY : this.latest + PATIENCE_MS;
  }
}

/** The values that Rust holds, by number. Slot 0 is always `undefined`. */
export class HeldValues {
  /** A free slot holds the number of the next free one, or 0. */
  readonly #values: unknown[] = [undefined];
  #firstFree = 0;

  hold(value: unknown): number {
    if (value === undefined) return 0;
    const slot = this.#firstFree;
    if (slot === 0) return this.#values.push(value) - 1;
    this.#firstFree = this.#values[slot] as number;
    this.#values[slot] = value;
    return slot;
  }

  holdEach(list: number): number[] {
    return this.get<unknown[]>(list).map((value) => this.hold(value));
  }

  get<T>(slot: number): T {
    return this.#values[slot] as T;
  }

  getAll<T>(slots: Uint32Array): T[] {
    const values: T[] = [];
    for (let i = 0; i < slots.length; i++) values.push(this.get(slots[i] as number));
    return values;
  }

  release(slot: number): void {
    this.#values[slot] = this.#firstFree;
    this.#firstFree = slot;
  }

  list(slots: Uint32Array): number {
    return this.hold(this.getAll(slots));
  }

  protected get everything(): readonly unknown[] {
    return this.#values;
  }
}

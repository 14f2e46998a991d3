/** The calls that have begun to stream: the id that the model used for each, and its unique one. */
export class Begun {
  readonly #sent: unknown[] = [];
  readonly #unique: string[] = [];

  get ids(): readonly string[] {
    return this.#unique;
  }

  add(sent: unknown, unique: string): void {
    this.#sent.push(sent);
    this.#unique.push(unique);
  }

  /** A delta belongs to the latest call that began under its id. */
  latest(sent: unknown): string | undefined {
    return this.#unique[this.#sent.lastIndexOf(sent)];
  }

  /** A whole call ends the earliest. */
  end(sent: unknown): string | undefined {
    const index = this.#sent.indexOf(sent);
    if (index < 0) return undefined;
    remove(this.#sent, index);
    return remove(this.#unique, index);
  }
}

/** Calls nearly always end in the order they began, and `splice` is slow. */
function remove<T>(list: T[], index: number): T | undefined {
  return index === 0 ? list.shift() : list.splice(index, 1)[0];
}

/** The calls that have begun to stream: the id that the model used for each, and its unique one. */
export class Begun {
  readonly #sent: unknown[] = [];
  readonly #unique: string[] = [];
  /** Calls nearly always end in the order they began, and moving past one is quicker than `shift`. */
  #first = 0;

  get ids(): readonly string[] {
    return this.#unique.slice(this.#first);
  }

  add(sent: unknown, unique: string): void {
    this.#sent.push(sent);
    this.#unique.push(unique);
  }

  /** A delta belongs to the latest call that began under its id. */
  latest(sent: unknown): string | undefined {
    const index = this.#sent.lastIndexOf(sent);
    return index < this.#first ? undefined : this.#unique[index];
  }

  /** A whole call ends the earliest. */
  end(sent: unknown): string | undefined {
    const index = this.#sent.indexOf(sent, this.#first);
    if (index < 0) return undefined;
    if (index === this.#first) return this.#unique[this.#first++];
    this.#sent.splice(index, 1);
    return this.#unique.splice(index, 1)[0];
  }
}

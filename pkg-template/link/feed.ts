import { Tag } from '../wasm/index.js';
import { type Answer, type Link, Wait } from './link.js';

/** Items and then one ending, which Rust takes one at a time and in order. */
export class Feed {
  readonly #link: Link;
  readonly #items: unknown[] = [];
  #taken = 0;
  #endTag: Tag | undefined;
  #endValue: unknown;
  #wait: Wait | undefined;

  constructor(link: Link) {
    this.#link = link;
  }

  get ended(): boolean {
    return this.#endTag !== undefined;
  }

  /** Unless it is `urgent`, Rust is not woken until something else is. */
  push(item: unknown, urgent: boolean): void {
    if (this.ended) return;
    this.#items.push(item);
    if (urgent) this.#wake();
  }

  end(tag: Tag, value?: unknown): void {
    if (this.ended) return;
    this.#endTag = tag;
    this.#endValue = value;
    this.#wake();
  }

  /** Forgets the items that Rust has not taken. */
  drop(): void {
    this.#items.length = this.#taken;
  }

  next(): Answer {
    if (this.#taken < this.#items.length)
      return this.#link.answer(Tag.More, this.#items[this.#taken++]);
    if (this.#endTag !== undefined) return this.#link.answer(this.#endTag, this.#endValue);
    this.#wait = new Wait(this.#link);
    return this.#wait.later;
  }

  #wake(): void {
    const wait = this.#wait;
    this.#wait = undefined;
    if (wait) this.#link.replyWith(wait, () => this.next());
  }
}

/**
 * An object whose `undefined` fields are fetched from `source` when first read.
 *
 * An `AbortSignal` costs more to make than a whole call does, and most tools never read theirs.
 * A getter on a prototype would be as cheap as this proxy, but `{ ...ctx }` would lose it.
 */
export function lazy<T extends object>(
  fields: { [Key in keyof T]: T[Key] | undefined },
  source: Partial<T>,
): T {
  return new Proxy(fields, new Filler(source)) as T;
}

type Fields = Record<PropertyKey, unknown>;

class Filler implements ProxyHandler<object> {
  readonly #source: Fields;

  constructor(source: object) {
    this.#source = source as Fields;
  }

  get(fields: Fields, key: PropertyKey): unknown {
    if (fields[key] === undefined && key in fields) Reflect.set(fields, key, this.#source[key]);
    return fields[key];
  }
}

/** An `AbortController` that is only made if someone asks for its signal. */
export class LazyAbort {
  #controller: AbortController | undefined;
  #aborted: { reason: unknown } | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#aborted) this.#controller.abort(this.#aborted.reason);
    return this.#controller.signal;
  }

  get aborted(): { reason: unknown } | undefined {
    return this.#aborted;
  }

  abort(reason: unknown): void {
    this.#aborted ??= { reason };
    this.#controller?.abort(reason);
  }
}

// An `AbortSignal` costs more to make than a whole call does, and most tools never read theirs.

type Fields = Record<PropertyKey, unknown>;

/**
 * An object whose `undefined` fields are fetched from a source when first read. A getter on the
 * prototype would be as cheap as this proxy, but `{ ...ctx }` would lose it.
 */
export class Lazy {
  readonly #source: Fields;

  constructor(source: object) {
    this.#source = source as Fields;
  }

  static readonly #filler: ProxyHandler<Lazy & Fields> = {
    get(fields, key) {
      const value = fields[key];
      if (value !== undefined || !(key in fields)) return value;
      Reflect.set(fields, key, fields.#source[key]);
      return fields[key];
    },
  };

  static open<T>(fields: Lazy & { [Key in keyof T]: T[Key] | undefined }): T {
    return new Proxy(fields as Lazy & Fields, Lazy.#filler) as T;
  }

  /** `console.log` would look behind the proxy, and show the fields as `undefined`. */
  [Symbol.for('nodejs.util.inspect.custom')](): object {
    return { ...this };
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

// Walks over JSON-like values. Anything that is not a plain object or an array is a leaf.

type Fields = Record<string, unknown>;

export function isRecord(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

/** Whether this object is made by a literal or by `JSON.parse`, in any realm. */
export function isPlain(value: object): value is Fields {
  if (value.constructor === Object) return true;
  const prototype: unknown = Object.getPrototypeOf(value);
  return !prototype || !Object.getPrototypeOf(prototype);
}

/** A deep copy, with its text made `wellFormed` if asked. */
export function copy<T>(value: T, wellFormed = false): T {
  if (typeof value === 'object' && value !== null) return copyContents(value, wellFormed) as T;
  return typeof value === 'string' && wellFormed ? (value.toWellFormed() as T) : value;
}

function copyContents(value: object, wellFormed: boolean): object {
  const mayChange = (item: unknown): boolean => wellFormed || typeof item === 'object';
  if (Array.isArray(value)) {
    const items = value.slice();
    for (let i = 0; i < items.length; i++)
      if (mayChange(items[i])) items[i] = copy(items[i], wellFormed);
    return items;
  }
  if (!isPlain(value)) return value;
  // Spreading defines each key, so one named `__proto__` stays data when it is assigned below.
  const fields: Fields = { ...value };
  for (const key in fields) if (mayChange(fields[key])) fields[key] = copy(fields[key], wellFormed);
  return wellFormed ? withWellFormedKeys(fields) : fields;
}

function withWellFormedKeys(fields: Fields): Fields {
  for (const key in fields) {
    if (key.isWellFormed()) continue;
    return Object.fromEntries(Object.entries(fields).map(([it, to]) => [it.toWellFormed(), to]));
  }
  return fields;
}

/** A copy, so that whoever is shown a value cannot change what runs or is saved. */
export function copyToShow<T>(value: T): T {
  try {
    return copy(value);
  } catch {
    // A tool or a schema has made something of it that cannot be copied.
    return value;
  }
}

export function deepFreeze<T>(value: T): T {
  if (Array.isArray(value)) value.forEach(deepFreeze);
  else if (!isRecord(value) || !isPlain(value)) return value;
  else for (const key in value) deepFreeze(value[key]);
  return Object.freeze(value);
}

/** Every walk here, and a provider's `JSON.stringify`, has stack enough for this. */
export const DEEPEST = 1000;

/**
 * The length of all the text in a value. NaN if it holds a number that may have been rounded, or
 * is too deep to handle.
 */
export function weigh(value: unknown, depth = 0): number {
  if (typeof value === 'object' && value !== null) return weighContents(value, depth + 1);
  if (typeof value === 'string') return value.length;
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? Number.NaN : 1;
}

/** A function of its own, so that the JIT can inline `weigh` and a leaf costs no call. */
function weighContents(value: object, depth: number): number {
  let weight = depth <= DEEPEST ? 1 : Number.NaN;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length && weight; i++) weight += weigh(value[i], depth);
  } else if (isPlain(value)) {
    for (const key in value) if (weight) weight += key.length + weigh(value[key], depth);
  }
  return weight;
}

/** 128 random bits. `randomUUID` would fail on a page that is not served over HTTPS. */
export function randomHex(): string {
  const words = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(16).padStart(8, '0')).join('');
}

/** How many items at the start of two lists are the very same. */
export function sharedPrefix(a: readonly unknown[], b: readonly unknown[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

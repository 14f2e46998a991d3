// Outputs and errors as the text that a model is shown.

import { isPlain } from './data.js';

/** Deeper than this is probably a cycle. Either way the careful path handles it. */
const QUICK_DEPTH = 64;

/** A string as it is, and anything else as compact JSON. Throws what a getter or `toJSON` does. */
export function toText(value: unknown): string {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value === 'bigint') return String(value);
  return stringify(value) ?? '';
}

/** A copy that is plain JSON. */
export function toJson<T>(value: T): T {
  const text = stringify(value);
  return text && JSON.parse(text);
}

/** The message of anything that can be thrown. Never throws itself. */
export function messageOf(error: unknown): string {
  try {
    const message = (error as Error | undefined)?.message;
    if (message && typeof message === 'string') return message.toWellFormed();
    return (!isError(error) && toText(error)) || String(error) || 'Unknown error';
  } catch {
    return 'Unknown error';
  }
}

export function toError(error: unknown): Error {
  return isError(error) ? error : new Error(messageOf(error), { cause: error });
}

/** Keeps both ends of a text around a marker, leaving out any character that the cut would split. */
export function splice(text: string, head: number, marker: string, tail: number): string {
  const splits = (at: number): number => Number((text.codePointAt(at - 1) ?? 0) > 0xffff);
  const tailStart = text.length - tail;
  return text.slice(0, head - splits(head)) + marker + text.slice(tailStart + splits(tailStart));
}

function stringify(value: unknown): string | undefined {
  // A replacer makes `JSON.stringify` several times slower than a look beforehand does.
  return JSON.stringify(value, needsCare(value, 0) ? carefulReplacer() : undefined);
}

function needsCare(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint';
  if (depth > QUICK_DEPTH) return true;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) if (needsCare(value[i], depth + 1)) return true;
  } else if (isPlain(value)) {
    for (const key in value) if (needsCare(value[key], depth + 1)) return true;
  } else return !(value instanceof Date);
  return false;
}

function carefulReplacer(): (this: unknown, key: string, value: unknown) => unknown {
  // The path down to the value at hand: what is being written, and what each stands for.
  const written: unknown[] = [];
  const originals: unknown[] = [];
  return function (_key, value) {
    if (typeof value === 'bigint') return String(value);
    if (typeof value !== 'object' || value === null) return value;
    originals.length = written.length = written.lastIndexOf(this) + 1;
    if (originals.includes(value)) return '[Circular]';
    originals.push(value);
    written.push(dataOf(value));
    return written.at(-1);
  };
}

/** What `JSON.stringify` would leave out of a `Map`, a `Set` or an `Error`. */
function dataOf(value: object): unknown {
  if (isError(value)) {
    const { name, message, cause, ...rest } = value;
    return { name, message, ...rest, cause };
  }
  if (kindOf(value) === 'Set') return [...(value as Set<unknown>)];
  if (kindOf(value) !== 'Map') return value;
  const entries = [...(value as Map<unknown, unknown>)];
  return entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : entries;
}

function isError(value: unknown): value is Error {
  try {
    return value instanceof Error || kindOf(value) === 'Error';
  } catch {
    return false;
  }
}

/** Unlike `instanceof`, this also knows the values of another realm. */
function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

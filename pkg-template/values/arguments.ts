import type { Arguments } from '../types/tools.js';
import { checksum } from './checksum.js';
import { isRecord } from './data.js';
import { toJson } from './text.js';

/**
 * Validated values where they say what was `shown`, since they have their schema's types, and
 * elsewhere what was shown: a default such as the time of day comes out differently each time.
 */
export function asShown(validated: unknown, shown: unknown): unknown {
  if (checksum(toJson(validated)) === checksum(shown)) return validated;
  const field = (key: string | number): unknown => (validated as Arguments | undefined)?.[key];
  if (Array.isArray(shown)) return shown.map((item, index) => asShown(field(index), item));
  if (!isRecord(shown)) return shown;
  return Object.fromEntries(
    Object.entries(shown).map(([key, it]) => [key, asShown(field(key), it)]),
  );
}

export function exceeds(text: string, maxBytes: number): boolean {
  // A UTF-16 unit takes one to three bytes, so most texts need no encoding to tell.
  if (text.length * 3 <= maxBytes) return false;
  return text.length > maxBytes || new TextEncoder().encode(text).length > maxBytes;
}

/** Whether any string in these arguments could be half of a surrogate pair. */
export function mayHoldHalfPairs(sent: unknown): boolean {
  return typeof sent !== 'string' || sent.includes('\\u') || !sent.isWellFormed();
}

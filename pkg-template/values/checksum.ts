/**
 * A 32-bit digest of a JSON value, to notice damage; it is no defence against forgery.
 * The order of keys does not count, since stores such as PostgreSQL's `jsonb` change it.
 */
export function checksum(value: unknown): number {
  if (typeof value !== 'object' || value === null) {
    const text = String(value);
    let hash = typeof value === 'string' ? 1 : 2;
    for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
    return hash;
  }
  if (Array.isArray(value)) return chain(value.map(checksum));
  let sum = 4;
  for (const [key, field] of Object.entries(value)) sum += chain([checksum(key), checksum(field)]);
  return sum >>> 0;
}

/** The digest of a list, from the digests of its items, after those of any that came `before`. */
export function chain(digests: readonly number[], before = 3): number {
  return digests.reduce(mix, before);
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1) + 1;
  return (product ^ (product >>> 15)) >>> 0;
}

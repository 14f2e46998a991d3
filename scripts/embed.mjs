// Writes bytes as text that gzip can still compress. `pkg-template/wasm/module.ts` reads it back.
//
// Base64 spreads each byte over two characters, which hides repeats from gzip and costs 28%. Here
// each of the commonest bytes is one character, and any other is two. No minifier escapes them.

/** Printable ASCII, without the characters that mean something in a string or a script element. */
const ALPHABET = Array.from({ length: 95 }, (_, i) => String.fromCharCode(32 + i))
  .filter((character) => !`"'\`\\<$`.includes(character))
  .join('');

export function embed(bytes) {
  const counts = new Array(256).fill(0);
  for (const byte of bytes) counts[byte]++;
  const ranked = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const singles = ALPHABET.slice(2);
  const codes = [
    ...singles,
    ...[...ALPHABET.slice(0, 2)].flatMap((first) => [...ALPHABET].map((second) => first + second)),
  ];
  const codeOf = new Map(ranked.map((byte, rank) => [byte, codes[rank]]));
  const encode = (list) => Array.from(list, (byte) => codeOf.get(byte)).join('');
  return `export const length = ${bytes.length};
export const codes = '${encode(counts.keys())}';
export const text = '${encode(bytes)}';
`;
}

export const TYPES = `export declare const length: number;
export declare const codes: string;
export declare const text: string;
`;

// The bytes are embedded, since a loose `.wasm` file gets lost in bundlers and serverless builds.
// `scripts/embed.mjs` writes them, and says why not in base64.

import { codes, length, text } from '../generated/bytes.js';

/** This character and the one before it are each the first half of a code. */
const LAST_PREFIX = 33;

export function compile(): WebAssembly.Module {
  // `codes` spells the bytes 0 to 255, so reading it fills the table that reads the rest.
  const byteOf = new Uint8Array((LAST_PREFIX + 1) << 7);
  for (let byte = 0, at = 0; byte < 256; byte++) {
    const first = codes.charCodeAt(at++);
    byteOf[first > LAST_PREFIX ? first : (first << 7) | codes.charCodeAt(at++)] = byte;
  }
  const bytes = new TextEncoder().encode(text);
  decodeInPlace(bytes, byteOf);
  return new WebAssembly.Module(bytes.subarray(0, length));
}

/** A function of its own, which the JIT can optimise while it runs. */
function decodeInPlace(bytes: Uint8Array, byteOf: Uint8Array): void {
  for (let i = 0, at = 0; i < length; i++) {
    const first = bytes[at++] as number;
    bytes[i] = byteOf[
      first > LAST_PREFIX ? first : (first << 7) | (bytes[at++] as number)
    ] as number;
  }
}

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
  const bytes = new Uint8Array(length);
  for (let i = 0, at = 0; i < length; i++) {
    const first = text.charCodeAt(at++);
    bytes[i] = byteOf[first > LAST_PREFIX ? first : (first << 7) | text.charCodeAt(at++)] as number;
  }
  return new WebAssembly.Module(bytes);
}

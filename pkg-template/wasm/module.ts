// The bytes are embedded, since a loose `.wasm` file gets lost in bundlers and serverless builds.

import base64 from '../generated/bytes.js';

export function compile(): WebAssembly.Module {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new WebAssembly.Module(bytes);
}

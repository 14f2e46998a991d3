// Stands in for `module.ts` where Node loads the package itself. No bundle is there to keep small,
// and Node reads base64 ten times as fast.

// @ts-expect-error: the build turns this file into base64
import text from '../generated/toolrun_bg.wasm';

export function compile(): WebAssembly.Module {
  return new WebAssembly.Module(Buffer.from(text, 'base64'));
}

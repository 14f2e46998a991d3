// Stands in for `module.ts` on workerd, which refuses to compile bytes but imports a `.wasm` file.

// @ts-expect-error: the build puts this file beside the bundle
import compiled from './toolrun.wasm';

export function compile(): WebAssembly.Module {
  return compiled;
}

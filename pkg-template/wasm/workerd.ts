// Stands in for `module.ts` on workerd, which refuses to compile bytes but imports a `.wasm` file.

import { Settings } from 'typebox/system';
// @ts-expect-error: the build puts this file beside the bundle
import compiled from './toolrun.wasm';

// workerd allows eval only at start-up, and the validator would take that to mean always.
Settings.Set({ useAcceleration: false });

export function compile(): WebAssembly.Module {
  return compiled;
}

// Builds the package into dist/: the wasm, then the JavaScript around it, then the types.

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { declare } from './declarations.mjs';
import { needPackages, root, say } from './toolchain.mjs';
import { buildWasm } from './wasm.mjs';

const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
/** Each export's path under both pkg-template/ and dist/, without its ending. */
const entries = Object.values(exports).flatMap(
  (entry) => entry.import?.default.match(/dist\/(.+)\.js/)[1] ?? [],
);

needPackages();
buildWasm();
rmSync(join(root, 'dist'), { recursive: true, force: true });

say('bundling the package');
// Imported only now, since a fresh clone has only just got esbuild.
const { bundle } = await import('./bundle.mjs');
await bundle(entries);

say('checking and writing the types');
declare(entries);

// Builds the package into dist/: the wasm, then the JavaScript around it, then the types.

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { needPackages, root, run, say } from './toolchain.mjs';
import { buildWasm } from './wasm.mjs';

async function bundle() {
  say('bundling the package');
  const { build } = await import('esbuild');
  const { exports, peerDependencies } = JSON.parse(
    readFileSync(join(root, 'package.json'), 'utf8'),
  );
  const entries = Object.values(exports).flatMap(
    (entry) => entry.default?.match(/dist\/(.+)\.js/)[1] ?? [],
  );
  await build({
    absWorkingDir: root,
    entryPoints: entries.map((entry) => `pkg-template/${entry}.ts`).filter(existsSync),
    outdir: 'dist',
    bundle: true,
    splitting: true,
    external: Object.keys(peerDependencies),
    format: 'esm',
    target: 'es2022',
  });
}

needPackages();
buildWasm();
rmSync(join(root, 'dist'), { recursive: true, force: true });
await bundle();
say('checking and writing the types');
run('tsc', ['--project', 'pkg-template']);

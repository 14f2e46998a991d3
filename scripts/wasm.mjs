// Builds the engine into pkg-template/generated/. The outcome is cached by its sources, so a
// second checkout of the same commit needs no Rust at all.

import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { embed, TYPES } from './embed.mjs';
import { cache, needRust, root, run, say } from './toolchain.mjs';

const TARGET = 'wasm32-unknown-unknown';

export function buildWasm() {
  const built = join(cache, 'wasm', sourceHash());
  if (!existsSync(built)) {
    mkdirSync(join(cache, 'wasm'), { recursive: true });
    const draft = mkdtempSync(`${built}-`);
    compile(draft);
    if (!existsSync(built)) renameSync(draft, built);
  }
  cpSync(built, join(root, 'pkg-template', 'generated'), { recursive: true });
}

function sourceHash() {
  const rust = readdirSync(join(root, 'src'), { recursive: true }).filter((file) =>
    file.endsWith('.rs'),
  );
  const files = [
    'Cargo.toml',
    'Cargo.lock',
    'scripts/wasm.mjs',
    'scripts/embed.mjs',
    ...rust.sort().map((file) => join('src', file)),
  ];
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(readFileSync(join(root, file)));
  return hash.digest('hex').slice(0, 20);
}

function compile(folder) {
  needRust();
  say('compiling the engine to wasm (a minute, the first time)');
  run('cargo', ['build', '--quiet', '--locked', '--release', '--lib', '--target', TARGET]);
  const compiled = join(
    process.env.CARGO_TARGET_DIR ?? join(root, 'target'),
    TARGET,
    'release',
    'toolrun.wasm',
  );

  say('binding and optimising it');
  // With a default path, Vite would ship the bytes a second time as an asset.
  run('wasm-bindgen', [
    compiled,
    '--target',
    'web',
    '--omit-default-module-path',
    '--out-dir',
    folder,
  ]);
  const wasm = join(folder, 'toolrun_bg.wasm');
  run('wasm-opt', [
    wasm,
    '-Oz',
    '--converge',
    '--low-memory-unused',
    '--zero-filled-memory',
    '--strip-producers',
    '-o',
    wasm,
  ]);
  writeFileSync(join(folder, 'bytes.js'), embed(readFileSync(wasm)));
  writeFileSync(join(folder, 'bytes.d.ts'), TYPES);
}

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
import { cache, needRust, output, root, run, say } from './toolchain.mjs';

const TARGET = 'wasm32-unknown-unknown';
/** As fast as the defaults of `opt-level = 2`, and as small as `opt-level = "s"`. */
const CODEGEN = ['-Cllvm-args=--inline-threshold=150', '-Cllvm-args=--unroll-threshold=0'];
const OPTIMISATIONS = [
  '-Oz',
  '--converge',
  // V8 compiles a function whole on its first call, so rare paths stay out of common ones.
  '--one-caller-inline-max-function-size=40',
  '--low-memory-unused',
  '--zero-filled-memory',
  '--strip-producers',
];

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
  run('cargo', ['build', '--quiet', '--locked', '--release', '--lib', '--target', TARGET], {
    env: {
      ...process.env,
      CARGO_ENCODED_RUSTFLAGS: [...CODEGEN, ...pathRemappings()].join('\x1f'),
    },
  });
  const compiled = join(
    process.env.CARGO_TARGET_DIR ?? join(root, 'target'),
    TARGET,
    'release',
    'toolrun.wasm',
  );

  say('binding and optimising it');
  // With a default path, Vite would ship the bytes a second time as an asset.
  const web = ['--target', 'web', '--omit-default-module-path'];
  run('wasm-bindgen', [compiled, ...web, '--out-dir', folder]);
  const wasm = join(folder, 'toolrun_bg.wasm');
  run('wasm-opt', [wasm, ...OPTIMISATIONS, '-o', wasm]);
  shortenNames(wasm, join(folder, 'toolrun.js'));
  writeFileSync(join(folder, 'bytes.js'), embed(readFileSync(wasm)));
  writeFileSync(join(folder, 'bytes.d.ts'), TYPES);
}

/** A panic names its source file, which would put the builder's folders into the package. */
function pathRemappings() {
  const metadata = ['metadata', '--locked', '--format-version=1', `--filter-platform=${TARGET}`];
  const { packages } = JSON.parse(output('cargo', ...metadata));
  const folders = new Set(packages.map(({ manifest_path }) => join(manifest_path, '..', '..')));
  return [...folders].sort().map((folder) => `--remap-path-prefix=${folder}=`);
}

/** Each import's name ends in a hash, in both files, and those take 4 KB gzipped. */
function shortenNames(wasm, glue) {
  const minify = [wasm, '--minify-imports-and-exports-and-modules', '-o', wasm];
  const { imports, exports } = JSON.parse(output('wasm-opt', ...minify));
  const short = new Map([
    ['"./toolrun_bg.js":', 'a:'],
    ...imports.map(([, from, to]) => [`${from}:`, `${to}:`]),
    ...exports.map(([from, to]) => [`wasm.${from}`, `wasm.${to}`]),
  ]);
  const names = /"\.\/toolrun_bg\.js":|\b__wb\w+:|\bwasm\.\w+/g;
  const code = readFileSync(glue, 'utf8').replace(names, (name) => short.get(name) ?? name);
  writeFileSync(glue, code);
}

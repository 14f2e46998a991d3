// Every check, from the quickest to the slowest.

import { needNode24, needPackages, needRust, needWasmPack, run, say } from './toolchain.mjs';

const CLIPPY = ['clippy', '--quiet', '--locked'];
const STRICT = ['--', '-D', 'warnings'];
const STEPS = [
  ['linting JavaScript and TypeScript', 'biome', ['ci', '--error-on-warnings']],
  ['checking the format of Rust', 'cargo', ['fmt', '--check']],
  ['linting Rust', 'cargo', [...CLIPPY, '--all-targets', ...STRICT]],
  [
    'linting Rust for wasm',
    'cargo',
    [...CLIPPY, '--lib', '--tests', '--target', 'wasm32-unknown-unknown', ...STRICT],
  ],
  ['building the package', 'node', ['scripts/build.mjs']],
  ['testing the core', 'cargo', ['test', '--quiet', '--locked']],
  ['testing the package', 'vitest', ['run', '--config', 'tests/vitest.config.mjs']],
];

needNode24();
needPackages();
needRust();
needWasmPack();
for (const [step, command, args] of STEPS) {
  say(step);
  run(command, args);
}

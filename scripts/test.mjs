// Every check, from the quickest to the slowest.

import {
  needBun,
  needNode24,
  needPackages,
  needProgram,
  needRust,
  run,
  say,
} from './toolchain.mjs';

const CLIPPY = ['clippy', '--quiet', '--locked', '--all-targets', '--', '-D', 'warnings'];
const STEPS = [
  ['linting JavaScript and TypeScript', 'biome', ['ci', '--error-on-warnings']],
  ['checking the format of Rust', 'cargo', ['fmt', '--check']],
  ['linting Rust', 'cargo', CLIPPY],
  ['building the package', 'node', ['scripts/build.mjs']],
  ["checking the demo's types", 'tsc', ['--project', 'www-demo']],
  ['testing the core', 'cargo', ['test', '--quiet', '--locked']],
  ['testing the binding', 'node', ['scripts/test-wasm.mjs']],
  ['testing the package', 'vitest', ['run', '--config', 'tests/vitest.config.mjs']],
];

for (const program of ['chromium', 'chromedriver', 'redis-server']) needProgram(program);
needNode24();
needPackages();
needBun();
needRust();
for (const [step, command, args] of STEPS) {
  say(step);
  run(command, args);
}

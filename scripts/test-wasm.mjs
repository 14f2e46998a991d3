// Lints the binding and runs tests/wasm.rs, in Node and in Chromium. It needs a build first.

import { join } from 'node:path';
import { build } from 'esbuild';
import { redirect } from './bundle.mjs';
import { needNode24, needProgram, needRust, needWasmPack, root, run } from './toolchain.mjs';

needNode24();
needRust();
needWasmPack();

await build({
  absWorkingDir: root,
  entryPoints: ['tests/wasm/index.js'],
  outfile: 'target/wasm-test.mjs',
  bundle: true,
  format: 'esm',
  plugins: [redirect('wasm/index.js', { path: join(root, 'tests/wasm/engine.js') })],
});

const TARGETS = ['--locked', '--lib', '--test', 'wasm', '--target', 'wasm32-unknown-unknown'];
run('cargo', ['clippy', '--quiet', ...TARGETS, '--', '-D', 'warnings']);

const test = (where, env) =>
  run('wasm-pack', ['test', '--mode', 'no-install', ...where, '--locked', '--test', 'wasm'], {
    env: { ...process.env, ...env },
  });
test(['--node']);
// Without the variable, the runner skips every test that is not for browsers alone.
test(['--headless', '--chrome', '--chromedriver', needProgram('chromedriver')], {
  WASM_BINDGEN_USE_BROWSER: '1',
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findNode } from '../../scripts/toolchain.mjs';
import { bin, installedApp, outcomeFor } from './app.mjs';

// The program itself: killing its launcher in .bin would leave it running.
const workerd = createRequire(import.meta.url)('workerd').default;

const app = await installedApp();
const bundle = (options) => build({ absWorkingDir: app.folder, bundle: true, ...options });

async function expectJob(command, args, env) {
  const { stdout, stderr } = await app.run(command, args, env);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(outcomeFor('Ada'));
}

// The same programs, with `require` in place of `import`.
await bundle({
  entryPoints: ['job.mjs', 'print.mjs'],
  packages: 'external',
  format: 'cjs',
  outdir: '.',
  outExtension: { '.js': '.cjs' },
});

describe.each([20, 24])('Node %i', (major) => {
  const node = findNode(major);

  test('import', () => expectJob(node, ['print.mjs']));
  test('require', () => expectJob(node, ['print.cjs']));
  test('require, where it cannot load an ES module', () =>
    expectJob(node, ['--no-experimental-require-module', 'print.cjs']));

  test('import and require give the same instance', async () => {
    expect(await app.run(node, ['same-instance.cjs'])).toEqual({ stdout: 'true\n', stderr: '' });
  });

  test.each([[[]], [['--experimental-vm-modules']]])('Jest, with the flags %j', async (flags) => {
    const args = [...flags, bin('jest'), '--testRegex=in-jest', '--json', '--no-cache'];
    const { stdout } = await app.run(node, args, { EXPECTED: JSON.stringify(outcomeFor('Ada')) });
    expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 1, success: true });
  });

  test.each(['esm', 'cjs'])('an esbuild bundle in %s', async (format) => {
    const outfile = `bundled/${major}.${format === 'esm' ? 'mjs' : 'cjs'}`;
    const { warnings } = await bundle({
      entryPoints: ['print.mjs'],
      platform: 'node',
      format,
      outfile,
    });
    expect(warnings).toEqual([]);
    await expectJob(node, [outfile]);
  });
});

test.each(['print.mjs', 'print.cjs'])('Bun runs %s', (file) =>
  expectJob(bin('bun'), ['--no-install', file], { DO_NOT_TRACK: '1' }),
);

test('Deno, with no permissions', () =>
  expectJob(bin('deno'), ['run', '--no-prompt', 'print.mjs'], {
    DENO_DIR: app.path('.deno'),
    DENO_NO_UPDATE_CHECK: '1',
  }));

test('workerd serves two requests at once', async () => {
  // As wrangler bundles: with these conditions, and each .wasm file as a module beside the script.
  await bundle({
    entryPoints: ['workerd.mjs'],
    conditions: ['workerd', 'worker', 'browser'],
    loader: { '.wasm': 'copy' },
    assetNames: '[name]',
    format: 'esm',
    outdir: 'bundled',
  });
  // Neither request's background tool can end until the other's has begun.
  const waiting = [];
  const barrier = createServer((_request, response) => {
    if (waiting.push(response) === 2) for (const each of waiting) each.end();
  });
  await once(barrier.listen(0, '127.0.0.1'), 'listening');
  const external = `--external-addr=barrier=127.0.0.1:${barrier.address().port}`;
  const server = spawn(workerd, ['serve', 'workerd.capnp', external, '--control-fd=1'], {
    cwd: app.folder,
  });
  onTestFinished(() => {
    server.kill();
    barrier.close();
  });
  let logged = '';
  server.stderr.on('data', (text) => (logged += text));
  const [listening] = await Promise.race([once(server.stdout, 'data'), once(server, 'close')]);
  expect(logged).toBe('');

  const { port } = JSON.parse(listening);
  const ask = async (user) => (await fetch(`http://127.0.0.1:${port}/${user}`)).json();
  expect(await Promise.all([ask('Ada'), ask('Bo')])).toEqual([outcomeFor('Ada'), outcomeFor('Bo')]);
  expect(logged).toBe('');
});

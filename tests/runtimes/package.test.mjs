import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { root } from '../../scripts/toolchain.mjs';
import { bin, installedApp } from './app.mjs';

const app = await installedApp();

test('it installs nothing but itself', () => {
  const installed = readdirSync(app.path('node_modules')).filter((name) => !name.startsWith('.'));
  expect(installed).toEqual(['toolrun']);
});

test('publint has no complaint', () => app.run(bin('publint'), ['run', app.tarball, '--strict']));

test('attw has no complaint', () => app.run(bin('attw'), [app.tarball, '--no-definitely-typed']));

test('the main entry, bundled and minified, is at most 150 KB gzipped', async () => {
  const { outputFiles } = await build({
    stdin: { contents: "export * from 'toolrun'", resolveDir: app.folder },
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  });
  expect(gzipSync(outputFiles[0].contents, { level: 9 }).length).toBeLessThanOrEqual(150_000);
});

test('the adapters import only Node, toolrun and its declared peers', async () => {
  const manifest = JSON.parse(readFileSync(app.path('node_modules/toolrun/package.json'), 'utf8'));
  // The app has no other package, so any other import fails the build.
  await build({
    absWorkingDir: app.folder,
    entryPoints: ['node_modules/toolrun/dist/adapters/*/index.js'],
    external: Object.keys(manifest.peerDependencies),
    bundle: true,
    platform: 'node',
    outdir: 'adapters',
  });
});

test.each(['openai', 'anthropic'])('without its package, %s says what to install', async (name) => {
  const { stdout } = await app.run(process.execPath, ['named-connector.mjs', name]);
  expect(stdout).toContain(`npm install @ai-sdk/${name}`);
});

describe('strict TypeScript, with no peer, no @types/node and no skipLibCheck', async () => {
  const app = await installedApp();
  for (const name of ['zod', 'typebox'])
    symlinkSync(join(root, 'node_modules', name), app.path('node_modules', name));
  cpSync(app.path('bare.mts'), app.path('bare.cts'));
  const strict = '--noEmit --strict --exactOptionalPropertyTypes --noUncheckedIndexedAccess';

  test.each([
    'consumer.mts --module nodenext --target es2022',
    'consumer.mts --module preserve --target esnext',
    'bare.mts --module node16 --target es2022 --declaration',
    'bare.cts --module node16 --target es2022 --declaration',
  ])('tsc %s', (args) => app.run(bin('tsc'), `${args} ${strict}`.split(' ')));
});

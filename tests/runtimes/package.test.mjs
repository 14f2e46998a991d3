import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { findNode, root } from '../../scripts/toolchain.mjs';
import { bin, emptyApp, installedApp } from './app.mjs';

const { exports, peerDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const peers = Object.keys(peerDependencies);
const subpaths = Object.keys(exports)
  .filter((path) => exports[path].import)
  .map((path) => `toolrun${path.slice(1)}`);

const app = await installedApp();
const withPeers = await installedApp(peers);
const withSchemas = await installedApp(['zod', 'typebox']);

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

const other = emptyApp();
test('it installs beside any version of a peer', async () => {
  const folders = peers.map((name, index) => {
    mkdirSync(other.path(`peer-${index}`));
    other.write(`peer-${index}/package.json`, JSON.stringify({ name, version: '0.0.1' }));
    return `./peer-${index}`;
  });
  await other.run('npm', ['install', ...folders, app.tarball, '--offline']);
});

describe.each([20, 24])('on Node %i, beside its peers', (major) => {
  test.each(subpaths)('import and require give the same names from %s', async (subpath) => {
    const { stdout } = await withPeers.run(findNode(major), ['exports.cjs', subpath]);
    const { imported, required } = JSON.parse(stdout);
    expect(imported).not.toEqual([]);
    expect(required).toEqual(imported);
  });
});

test.each(['openai', 'anthropic'])('without its package, %s says what to install', async (name) => {
  const { stdout } = await app.run(process.execPath, ['named-connector.mjs', name]);
  expect(stdout).toContain(`npm install @ai-sdk/${name}`);
});

describe('strict TypeScript, with no peer, no @types/node and no skipLibCheck', () => {
  cpSync(withSchemas.path('bare.mts'), withSchemas.path('bare.cts'));
  const strict = '--noEmit --strict --exactOptionalPropertyTypes --noUncheckedIndexedAccess';

  test.each([
    'consumer.mts --module nodenext --target es2022',
    'consumer.mts --module preserve --target esnext',
    'bare.mts --module node16 --target es2022 --declaration',
    'bare.cts --module node16 --target es2022 --declaration',
  ])('tsc %s', (args) => withSchemas.run(bin('tsc'), `${args} ${strict}`.split(' ')));
});

// Bundles each entry into one ES module in dist/ and one CommonJS file in dist/cjs/.

import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from './toolchain.mjs';
import { lazyUnicode } from './typebox.mjs';

const source = (path) => join(root, 'pkg-template', path);
const dist = (path) => join(root, 'dist', path);

const ESM = { bundle: true, target: 'es2022', outbase: source('.'), format: 'esm' };
const FORMATS = [
  { ...ESM, outdir: dist('.') },
  { ...ESM, outdir: dist('cjs'), format: 'cjs', platform: 'node' },
];

/** A plugin that resolves the relative imports of one source file to something else. */
export const redirect = (file, resolution) => ({
  name: `redirect ${file}`,
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\..*\.js$/ }, ({ resolveDir, path }) =>
      join(resolveDir, path) === source(file) ? resolution : undefined,
    ),
});

/** The main entry, with the wasm compiled by this file of `pkg-template/wasm/`. */
const engine = (loader) => ({
  entryPoints: [source('index.ts')],
  plugins: [lazyUnicode, redirect('wasm/module.js', { path: source(`wasm/${loader}.ts`) })],
});

export async function bundle(entries) {
  const subpaths = {
    entryPoints: entries.filter((entry) => entry !== 'index').map((entry) => source(`${entry}.ts`)),
    packages: 'external',
    // By the package's name, so that an adapter gets the engine that its caller got.
    plugins: [redirect('index.js', { path: 'toolrun', external: true })],
  };
  await Promise.all([
    ...FORMATS.map((format) => build({ ...format, ...engine('module') })),
    ...FORMATS.map((format) => build({ ...format, ...subpaths })),
    build({ ...ESM, ...engine('node'), outfile: dist('node.js'), loader: { '.wasm': 'base64' } }),
    build({ ...ESM, ...engine('workerd'), outfile: dist('workerd.js'), external: ['*.wasm'] }),
  ]);
  writeFileSync(dist('cjs/package.json'), '{ "type": "commonjs", "sideEffects": false }\n');
  cpSync(source('generated/toolrun_bg.wasm'), dist('toolrun.wasm'));
  cpSync(join(root, 'node_modules/typebox/license'), dist('typebox.LICENSE'));
}

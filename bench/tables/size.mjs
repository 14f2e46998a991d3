// What each contender adds to a bundle: its file in `contenders/`, with all that it imports.

import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { PEERS } from '../contenders.mjs';

async function bundle(name) {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`../contenders/${name}.mjs`, import.meta.url))],
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    write: false,
  });
  return outputFiles[0].contents;
}

const row = (id, title, encode) => ({
  id,
  title,
  unit: 'KB',
  measure: async (name) => encode(await bundle(name)).length / 1000,
});

export const size = {
  id: 'size',
  columns: ['toolrun', ...PEERS],
  rows: [
    row('minified', 'Minified', (code) => code),
    row('gzip', 'Minified and gzipped', gzipSync),
  ],
};

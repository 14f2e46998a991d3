// Checks the types, and writes into dist/ the declarations that the entries can reach.

import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root, run } from './toolchain.mjs';

const RELATIVE_IMPORT = /(?:from |import[ (])['"](\.[^'"]+)\.js['"]/g;
const emitted = join(root, 'target', 'types');

export function declare(entries) {
  run('tsc', ['--project', 'pkg-template']);
  const files = new Set(entries.map((entry) => `${entry}.d.ts`));
  for (const file of files) {
    for (const [, path] of readFileSync(join(emitted, file), 'utf8').matchAll(RELATIVE_IMPORT))
      files.add(join(dirname(file), `${path}.d.ts`));
    // Twice, since TypeScript takes a declaration's module format from the folder that it is in.
    for (const folder of ['dist', 'dist/cjs'])
      cpSync(join(emitted, file), join(root, folder, file));
  }
}

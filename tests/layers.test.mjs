// Dependencies point down the table of docs/architecture.md.

import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../scripts/toolchain.mjs';

/** Each import of a part that stands above the importer's own. */
function upwardImports(folder, order, partOf, importsOf) {
  const files = readdirSync(join(root, folder), { recursive: true });
  const edges = files
    .filter((file) => /\.(rs|ts)$/.test(file) && order.includes(partOf(file)))
    .flatMap((file) =>
      importsOf(readFileSync(join(root, folder, file), 'utf8'), file).map((part) => [file, part]),
    );
  expect(edges.length).toBeGreaterThan(50);
  return edges.filter(([file, part]) => order.slice(0, order.indexOf(partOf(file))).includes(part));
}

test('in the core', () => {
  const order = 'wasm agent executor background batch call engine checkpoints wait host repair';
  const partOf = (file) => file.split(sep)[0].replace('.rs', '');
  const importsOf = (code) =>
    [...code.matchAll(/use crate::[^;]+;|crate::\w+/g)].flatMap(([path]) =>
      path.match(/\w+(?=::)/g),
    );
  expect(upwardImports('src', order.split(' '), partOf, importsOf)).toEqual([]);
});

test('in the package', () => {
  const order = 'adapters face models bridge state link setup wire values wasm types';
  const partOf = (file) => (file.includes(sep) ? file.split(sep)[0] : 'face');
  const importsOf = (code, file) =>
    [...code.matchAll(/from '(\.[^']+)'/g)].map(([, path]) =>
      partOf(relative('.', join(dirname(file), path))),
    );
  expect(upwardImports('pkg-template', order.split(' '), partOf, importsOf)).toEqual([]);
});

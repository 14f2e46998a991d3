// A plugin that keeps typebox's Unicode patterns out of start-up. Building them takes longer than
// loading the engine does, and a literal is built as its file is parsed, even if it is never used.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './toolchain.mjs';

const UNICODE_LITERAL = /= \/(.*\\p\{.*)\/([a-z]+);/g;

export const lazyUnicode = {
  name: 'lazy Unicode patterns',
  setup({ onResolve, onLoad, onEnd }) {
    const unapplied = new Set(['formats', 'identifier', 'literals']);
    const apply = (patch, outcome) => {
      unapplied.delete(patch);
      return outcome;
    };
    onResolve({ filter: /^\.\.\/\.\.\/format\/index\.mjs$/ }, () =>
      apply('formats', { path: join(root, 'pkg-template', 'setup', 'formats.ts') }),
    );
    onLoad({ filter: /typebox.build.(format|guard).*\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8')
        // This one only chooses between `a.b` and `a["b"]` in the code that typebox writes.
        .replace(/(?<=identifierRegExp = ).*/, () => apply('identifier', '/^[a-z_]\\w*$/i;'))
        .replace(UNICODE_LITERAL, (_, pattern, flags) =>
          apply('literals', `= new RegExp(${JSON.stringify(pattern)}, '${flags}');`),
        ),
    }));
    onEnd(() => ({
      errors: [...unapplied].map((patch) => ({ text: `typebox has changed: update "${patch}"` })),
    }));
  },
};

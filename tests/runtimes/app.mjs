// A user's project, outside the checkout: the files of app/, and toolrun installed by npm.

import { execFile } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';
import { root } from '../../scripts/toolchain.mjs';

/** What app/job.mjs gives. */
export const outcomeFor = (user) => ({
  statuses: { a: 'timeout', b: 'success', c: 'error', d: 'running' },
  doubled: 42,
  continuation: [
    '[Async Tool Results]',
    'Tool "report" (d) completed:',
    `Ready for ${user} ✓`,
    '',
    'Process these results and continue.',
  ].join('\n'),
});

/** A program from the development dependencies. */
export const bin = (name) => join(root, 'node_modules', '.bin', name);

/** A folder with no dependencies yet. It is removed after the file's tests. */
export function emptyApp() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'toolrun-app-')));
  afterAll(() => rmSync(folder, { recursive: true }));
  cpSync(join(import.meta.dirname, 'app'), folder, { recursive: true });
  const path = (...parts) => join(folder, ...parts);
  const write = (file, text) => writeFileSync(path(file), text);
  write('package.json', '{ "private": true }');
  // Vitest's NODE_PATH would let the app find the checkout's packages.
  const { NODE_PATH: _, ...env } = process.env;
  const run = (command, args, more) =>
    promisify(execFile)(command, args, { cwd: folder, env: { ...env, ...more } }).catch((error) => {
      throw new Error(error.message + error.stdout);
    });
  return { folder, path, write, run };
}

/** The same, with the current build's tarball installed, and links to some of our packages. */
export async function installedApp(linked = []) {
  const app = emptyApp();
  // Packing would otherwise build again, and empty dist/ under the other tests.
  const { stdout } = await app.run('npm', ['pack', root, '--ignore-scripts', '--silent']);
  const tarball = app.path(stdout.trim());
  await app.run('npm', ['install', tarball, '--offline']);
  for (const name of linked) {
    mkdirSync(dirname(app.path('node_modules', name)), { recursive: true });
    symlinkSync(join(root, 'node_modules', name), app.path('node_modules', name));
  }
  return { ...app, tarball };
}

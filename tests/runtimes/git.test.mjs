import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { root } from '../../scripts/toolchain.mjs';
import { emptyApp, outcomeFor } from './app.mjs';

const app = emptyApp();

// npm clones the last commit, installs all of its development dependencies and builds it.
test('it installs from a git URL', { timeout: 20 * 60_000 }, async () => {
  await app.run('npm', ['install', `git+${pathToFileURL(root)}`, '--prefer-offline']);
  const { stdout } = await app.run(process.execPath, ['print.mjs']);
  expect(JSON.parse(stdout)).toEqual(outcomeFor('Ada'));
});

// Every example runs, and so does every piece of code in the docs. A block that follows a comment
// such as <!-- examples/start.mjs --> is an excerpt of that file; any other is a whole program.

import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const node = (...args) => promisify(execFile)(process.execPath, args);
const filesIn = (folder, ending) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(ending))
    .map((file) => `${folder}/${file}`);
const unindented = (text) => text.replace(/^[ \t]+/gm, '').trim();

const BLOCK = /(?:<!-- (\S+) -->\n+)?```(js|ts)\n(.*?)```/gs;
const blocks = ['README.md', ...filesIn('docs', '.md')].flatMap((page) =>
  [...readFileSync(page, 'utf8').matchAll(BLOCK)].map(([, file, language, code], index) => {
    return { title: `${page}, block ${index + 1}`, file, language, code };
  }),
);

test.each(filesIn('examples', '.mjs').filter((file) => file.split('/').length === 2))(
  '%s runs to its end',
  async (file) => expect((await node(file)).stdout).not.toBe(''),
);

test.each(blocks)('$title', async ({ file, language, code }) => {
  if (file) return expect(unindented(readFileSync(file, 'utf8'))).toContain(unindented(code));
  const type = language === 'ts' ? 'module-typescript' : 'module';
  const { stdout } = await node(`--input-type=${type}`, '--no-warnings', '--eval', code);
  // Each `// → text` comment is something that the program prints, in that order.
  let rest = stdout;
  for (const [, printed] of code.matchAll(/\/\/ → (.*)/g)) {
    expect(rest).toContain(printed);
    rest = rest.slice(rest.indexOf(printed) + printed.length);
  }
});

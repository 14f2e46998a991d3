import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { build as esbuild } from 'esbuild';
import { createLogger, build as vite } from 'vite';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import webpack from 'webpack';
import { launchChromium } from '../support/chromium.mjs';
import { installedApp, outcomeFor } from './app.mjs';

const STRICT_CSP = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript' };

const app = await installedApp();
const browser = await launchChromium();
afterAll(() => browser.close());

const page = (script, head = '') =>
  `<!doctype html>${head}<script type="module" src="${script}"></script>`;

/** Opens a folder's index.html, and expects the job's outcome to be all that it logs. */
async function expectJob(folder, headers) {
  const server = createServer(({ url }, response) => {
    if (url === '/favicon.ico') return response.writeHead(204).end();
    response.writeHead(200, { 'content-type': TYPES[extname(url)], ...headers });
    response.end(readFileSync(app.path(folder, url)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const tab = await browser.newPage();
  onTestFinished(() => tab.close().then(() => server.close()));
  const logged = [];
  tab.on('console', (message) => logged.push(message.text()));
  tab.on('pageerror', (error) => logged.push(error.stack));
  await tab.goto(`http://127.0.0.1:${server.address().port}/index.html`);
  await expect.poll(() => logged, { timeout: 30_000 }).not.toEqual([]);
  expect(logged).toEqual([expect.stringMatching(/^\{/)]);
  expect(JSON.parse(logged[0])).toEqual(outcomeFor('Ada'));
}

/** Each bundles an entry into a folder, beside an index.html, and gives its warnings. */
const BUNDLERS = {
  async Vite(entry, outDir) {
    const warnings = [];
    const warn = (message) => warnings.push(message);
    const customLogger = { ...createLogger('silent'), warn, warnOnce: warn };
    app.write('index.html', page(entry));
    await vite({ root: app.folder, logLevel: 'warn', customLogger, build: { outDir } });
    return warnings;
  },
  async webpack(entry, folder) {
    const { compilation } = await promisify(webpack)({
      mode: 'production',
      context: app.folder,
      entry,
      output: { path: app.path(folder), publicPath: '/' },
      // Its default budget is 250 KB before compression, which the engine alone is over.
      performance: false,
    });
    app.write(`${folder}/index.html`, page('main.js'));
    return [...compilation.errors, ...compilation.warnings];
  },
  async esbuild(entry, outdir) {
    const { warnings } = await esbuild({
      absWorkingDir: app.folder,
      // esbuild does not follow `new Worker`, so the worker's script is an entry too.
      entryPoints: [...new Set([entry, './print.mjs'])],
      outExtension: { '.js': '.mjs' },
      bundle: true,
      minify: true,
      format: 'esm',
      outdir,
    });
    app.write(`${outdir}/index.html`, page(entry));
    return warnings;
  },
};

/** A folder's weight once gzipped, in engines. A second copy of the bytes would pass 2. */
function enginesIn(folder) {
  const weigh = (path) => gzipSync(readFileSync(path)).length;
  const files = readdirSync(app.path(folder), { recursive: true, withFileTypes: true });
  const weights = files
    .filter((it) => it.isFile())
    .map((it) => weigh(join(it.parentPath, it.name)));
  return (
    weights.reduce((a, b) => a + b) / weigh(app.path('node_modules/toolrun/dist/toolrun.wasm'))
  );
}

describe.each(Object.keys(BUNDLERS))('bundled by %s', (bundler) => {
  test.each([
    ['a page', './print.mjs'],
    ['a Web Worker', './start-worker.mjs'],
  ])('%s runs, with and without a strict CSP', async (_where, entry) => {
    const folder = `${bundler}-${entry.slice(2, -4)}`;
    expect(await BUNDLERS[bundler](entry, folder)).toEqual([]);
    expect(enginesIn(folder)).toBeLessThan(2);
    await expectJob(folder);
    await expectJob(folder, { 'content-security-policy': STRICT_CSP });
  });
});

test('a plain module script runs', async () => {
  const imports = {
    toolrun: '/node_modules/toolrun/dist/index.js',
    'toolrun/testing': '/node_modules/toolrun/dist/testing.js',
  };
  const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  app.write('index.html', page('print.mjs', map));
  await expectJob('.');
});

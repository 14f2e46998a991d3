// The built demo on loopback, and a visitor who reads and works its page.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, preview } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { root } from '../../scripts/toolchain.mjs';
import { launchChromium } from '../support/chromium.mjs';

export const demoRoot = join(root, 'www-demo');

/** Serves the demo for one test file. Gives `visit`, which opens a scenario in a new browser tab. */
export function serveDemo() {
  const outDir = mkdtempSync(join(tmpdir(), 'toolrun-demo-'));
  let server;
  let browser;
  beforeAll(async () => {
    const config = { root: demoRoot, logLevel: 'error', build: { outDir } };
    await build(config);
    // Under a folder, as static hosts often serve it.
    server = await preview({ ...config, base: '/demo/', preview: { port: 0 } });
    browser = await launchChromium();
  });
  afterAll(async () => {
    await browser?.close();
    await server?.close();
    rmSync(outDir, { recursive: true });
  });

  return async function visit(id, { realTime, ...options } = {}) {
    const page = await browser.newPage(options);
    const visitor = new Visitor(page);
    onTestFinished(async () => {
      await page.close();
      expect(visitor.problems).toEqual([]);
    });
    if (!realTime) {
      // Time moves only when a test moves it, so a loaded machine changes nothing.
      await page.clock.install({ time: 0 });
      await page.clock.pauseAt(3_600_000);
    }
    await page.goto(server.resolvedUrls.local[0] + (id ? `#${id}` : ''));
    return visitor;
  };
}

class Visitor {
  /** Console errors and warnings, and uncaught errors. A test fails if it leaves any here. */
  problems = [];

  constructor(page) {
    this.page = page;
    page.on('pageerror', (error) => this.problems.push(error.message));
    page.on('console', (message) => {
      if (['error', 'warning'].includes(message.type())) this.problems.push(message.text());
    });
  }

  /** Lets time pass until the status says this. */
  until(status) {
    return this.untilShown(this.page.getByRole('status').getByText(status, { exact: true }));
  }

  async untilShown(locator) {
    const deadline = Date.now() + 40_000;
    do {
      if (Date.now() > deadline) throw new Error(`${locator} never appeared`);
      await this.page.clock.runFor(200);
    } while (!(await locator.isVisible()));
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** What each call's lane shows, by tool name: its state, its moments and its shapes. */
  lanes(group = '.calls') {
    return this.page.locator(`${group} .lane`).evaluateAll((rows) => {
      const read = (row) => {
        const [emitted, delivered] = [...row.querySelectorAll('.moment')].map(({ textContent }) =>
          textContent ? Number.parseFloat(textContent) : undefined,
        );
        const shapes = [...row.querySelectorAll('.track i')].map(({ className }) => className);
        return { state: row.querySelector('.state').textContent, emitted, delivered, shapes };
      };
      return Object.fromEntries(rows.map((row) => [row.ariaLabel, read(row)]));
    });
  }

  /** The text of the conversation's entries of one kind. */
  said(kind = 'model') {
    return this.page.locator(`.entry.${kind} p`).allTextContents();
  }

  /** The content of each message in the request that is on show. */
  sent() {
    return this.page.locator('#request li pre:first-of-type').allTextContents();
  }
}

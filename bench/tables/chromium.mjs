// Rows of the first table again, bundled and run in a page.

import { fileURLToPath } from 'node:url';

const pageScript = (name) => `
  import { prepare, read } from './contenders/${name}.mjs';
  import { timePerRun } from './measure.mjs';
  import { checkRun, lookups } from './script.mjs';

  globalThis.measure = (turns, width, seconds) => {
    const script = lookups(turns, width, true);
    const check = (outcome) => checkRun(script, read(outcome));
    return timePerRun({ run: prepare(script), check }, seconds);
  };
`;

async function timeInPage(name, args) {
  const { build } = await import('esbuild');
  const { launchChromium } = await import('../../tests/support/chromium.mjs');
  const { outputFiles } = await build({
    stdin: {
      contents: pageScript(name),
      resolveDir: fileURLToPath(new URL('..', import.meta.url)),
    },
    banner: { js: 'const setImmediate = (task) => scheduler.postTask(task);' },
    bundle: true,
    write: false,
  });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text });
    return await page.evaluate((args) => globalThis.measure(...args), args);
  } finally {
    await browser.close();
  }
}

const row = (turns, width, title) => ({
  id: `chromium-${turns}x${width}`,
  title: `${title}, streamed`,
  unit: 'µs a call',
  measure: async (name, seconds) =>
    ((await timeInPage(name, [turns, width, seconds])) * 1000) / (turns * width),
});

export const chromium = {
  id: 'chromium',
  columns: ['toolrun', 'floor', 'pi'],
  rows: [
    row(1, 1, '1 turn × 1 call'),
    row(10, 8, '10 turns × 8 calls'),
    row(1, 1000, '1 turn × 1,000 calls'),
  ],
};

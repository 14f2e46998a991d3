import { expect, test } from 'vitest';
import { serveDemo } from './site.mjs';

const visit = serveDemo();

test('without autoContinue, a result stays queued until Continue is pressed', async () => {
  const demo = await visit('background');
  await demo.page.getByLabel('autoContinue').uncheck();
  await demo.until('Results are queued');
  await demo.page.clock.runFor(10_000);
  expect((await demo.lanes()).analyze_churn).toMatchObject({
    state: 'success',
    delivered: undefined,
  });
  await demo.button('Continue').click();
  await demo.until('Finished');
  expect((await demo.said()).at(-1)).toBe('Churn: 2.1%, mostly on monthly plans.');
});

test('Abort cancels what is running and keeps what has finished, and Continue goes on', async () => {
  const demo = await visit('fast-and-slow');
  await demo.untilShown(demo.page.locator('.entry.result', { hasText: 'hotels' }));
  await demo.button('Abort').click();
  await demo.until('Stopped early');
  expect(await demo.button('Abort').isDisabled()).toBe(true);
  await demo.button('Continue').click();
  await demo.until('Finished');
  expect((await demo.said()).at(-1)).toContain(
    '14 with rooms free. Flights: no result (cancelled)',
  );
});

test('aborting a continuation takes its delivery back', async () => {
  const demo = await visit('background');
  await demo.untilShown(demo.button('Request 3'));
  await demo.button('Abort').click();
  await demo.until('Results are queued');
  expect((await demo.lanes()).analyze_churn.delivered).toBeUndefined();
  await demo.button('Continue').click();
  await demo.until('Finished');
  const { analyze_churn } = await demo.lanes();
  expect(analyze_churn.delivered).toBeGreaterThan(analyze_churn.emitted);
});

test('aborting while the model streams drops its calls, even one that had started', async () => {
  const demo = await visit('eager');
  await demo.untilShown(demo.page.locator('.lane[data-state=running]'));
  await demo.button('Abort').click();
  await demo.until('Stopped early');
  expect(await demo.button('Continue').isDisabled()).toBe(true);
  expect(Object.values(await demo.lanes()).map(({ state }) => state)).toEqual([
    'dropped',
    'dropped',
  ]);
});

test('aborting after a hook has thrown shows both errors', async () => {
  const demo = await visit('after-hook');
  await demo.untilShown(demo.page.locator('.entry.result'));
  await demo.untilShown(demo.page.locator('[aria-label=read_billing][data-state=waiting]'));
  await demo.button('Abort').click();
  await demo.until('Stopped early');
  expect((await demo.said('failure')).sort()).toEqual([
    'The redaction service is down',
    'The run was aborted',
  ]);
});

test('aborting closes an open approval', async () => {
  const demo = await visit('approval');
  await demo.until('Waiting for your approval');
  await demo.button('Abort').click();
  await demo.until('Stopped early');
  expect((await demo.lanes()).send_email.state).toBe('skipped');
  expect(await demo.button('Approve').count()).toBe(0);
});

test('the keyboard alone picks, adjusts, cancels, continues and approves', async () => {
  const demo = await visit('');
  const { page } = demo;
  const isFocused = (locator) => locator.evaluate((node) => node === document.activeElement);
  async function press(locator, key) {
    for (let tabs = 0; !(await isFocused(locator)); tabs++) {
      expect(tabs, `tabs to reach ${locator}`).toBeLessThan(60);
      await page.keyboard.press('Tab');
    }
    expect(await locator.evaluate((node) => getComputedStyle(node).outlineStyle)).toBe('solid');
    await page.keyboard.press(key);
  }

  const slider = page.getByRole('slider', { name: 'analyze_churn' });
  await press(slider, 'End');
  expect(await slider.getAttribute('aria-valuetext')).toBe('8000 ms');
  await demo.until('Working in the background');
  await press(demo.button('Cancel analyze_churn'), 'Enter');
  await demo.until('Results are queued');
  expect(await isFocused(page.getByRole('group', { name: 'analyze_churn' }))).toBe(true);
  await press(demo.button('Continue'), 'Space');
  await demo.until('Finished');
  expect((await demo.sent()).at(-1)).toContain('cancelled');

  await press(page.getByRole('link', { name: 'Approval' }), 'Enter');
  await demo.until('Waiting for your approval');
  await press(page.getByLabel('subject'), 'X');
  await page.keyboard.press('Enter');
  await demo.until('Finished');
  expect(await demo.sent()).toContain('“X” went to all@example.com');

  await press(demo.button('Change model'), 'Enter');
  expect(await isFocused(page.getByLabel('Base URL'))).toBe(true);
  await page.keyboard.press('Escape');
  expect(await isFocused(demo.button('Change model'))).toBe(true);
});

test.each(['window', 'fast-and-slow'])('%s fits the width of a small phone', async (id) => {
  const demo = await visit(id, { viewport: { width: 320, height: 640 }, hasTouch: true });
  await demo.until('Finished');
  const layout = await demo.page.evaluate(() => ({
    width: document.documentElement.scrollWidth,
    track: document.querySelector('.track').clientWidth,
    squeezed: [...document.querySelectorAll('button, a, .label code')]
      .filter((node) => node.scrollWidth > node.clientWidth)
      .map((node) => node.textContent),
  }));
  expect(layout).toMatchObject({ width: 320, squeezed: [] });
  expect(layout.track).toBeGreaterThan(240);
});

test.each(['light', 'dark'])('text is legible on its panel in %s', async (colorScheme) => {
  const demo = await visit('timeout', { colorScheme });
  await demo.until('Finished');
  const styles = (selector, property) =>
    demo.page
      .locator(selector)
      .evaluateAll((nodes, name) => nodes.map((node) => getComputedStyle(node)[name]), property);
  const [panel] = (await styles('.panel', 'backgroundColor')).map(luminance);
  expect(panel > 0.5).toBe(colorScheme === 'light');
  const texts = new Set(await styles('.state, .entry p, #code span', 'color'));
  expect(texts.size).toBeGreaterThan(4);
  for (const text of texts) {
    const ratio = (luminance(text) + 0.05) / (panel + 0.05);
    expect(Math.max(ratio, 1 / ratio), text).toBeGreaterThan(4.5);
  }
});

/** WCAG's relative luminance of an `rgb(…)` colour. */
function luminance(colour) {
  const [red, green, blue] = colour
    .match(/\d+/g)
    .map((byte) => byte / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

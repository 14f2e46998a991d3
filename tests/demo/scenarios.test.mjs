import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { demoRoot, serveDemo } from './site.mjs';

const visit = serveDemo();

test('the demo compiles as strict TypeScript against the built package', () => {
  const tsc = join(demoRoot, '../node_modules/.bin/tsc');
  expect(execFileSync(tsc, ['--project', demoRoot], { encoding: 'utf8' })).toBe('');
});

test('the first scenario plays by itself, in real time, with a model labelled as scripted', async () => {
  const { page } = await visit('', { realTime: true });
  await page.locator('.entry.model', { hasText: 'Churn: 2.1%' }).waitFor();
  await page.getByRole('status').getByText('Finished').waitFor();
  expect(await page.locator('#model-name').textContent()).toBe('Scripted model');
});

test('each scenario shows the whole file that it runs', async () => {
  const { page } = await visit('');
  const folder = join(demoRoot, 'src/scenarios/code');
  const shown = {};
  for (const link of await page.getByRole('navigation').getByRole('link').all()) {
    await link.click();
    await link.and(page.locator('[aria-current=true]')).waitFor();
    shown[`${new URL(page.url()).hash.slice(1)}.ts`] = await page.locator('#code').textContent();
  }
  const files = readdirSync(folder).map((file) => [file, readFileSync(join(folder, file), 'utf8')]);
  expect(shown).toEqual(Object.fromEntries(files));
});

test('background: the model answers first, and a continuation brings the result', async () => {
  const demo = await visit('background');
  await demo.until('Working in the background');
  expect((await demo.said()).at(-1)).toContain('Churn: still running.');
  expect((await demo.lanes()).analyze_churn.state).toBe('background');

  await demo.until('Finished');
  const { revenue, top_deals, analyze_churn } = await demo.lanes();
  expect(revenue.emitted).toBeLessThan(top_deals.emitted);
  expect(revenue.delivered).toBe(top_deals.delivered);
  expect(analyze_churn.delivered).toBeGreaterThan(top_deals.delivered);
  expect(analyze_churn.delivered).toBeLessThan(10);
  expect(revenue.shapes).toEqual(expect.arrayContaining(['bar waiting', 'bar running', 'queue']));
  expect(analyze_churn.shapes).toContain('bar background');
  expect((await demo.sent()).at(-1)).toBe(
    '[Async Tool Results]\nTool "analyze_churn" (call_3) completed:\n2.1%, mostly on monthly plans\n\nProcess these results and continue.',
  );
  await demo.button('Request 2').click();
  expect((await demo.sent()).at(-1)).toContain('analyze_churn is executing asynchronously');
});

test('fast beside slow: Promise.all holds the fast result, and the figures are measured', async () => {
  const demo = await visit('fast-and-slow');
  await demo.page.getByLabel('flights').fill('1700');
  await demo.until('Finished');
  const [ours, plain] = [await demo.lanes(), await demo.lanes('.baseline')];
  expect(ours.weather.emitted).toBeLessThan(ours.hotels.emitted);
  expect(plain.weather.emitted).toBe(ours.flights.emitted);
  expect(await demo.page.locator('#comparison').textContent()).toContain(
    '0.30 s with toolrun, 1.70 s with Promise.all',
  );
});

test('shared window: three results share a model call, and with no window none do', async () => {
  const demo = await visit('window');
  await demo.until('Finished');
  expect(await demo.said('notice')).toEqual([
    'Back to the model with lint, typecheck, unit_tests',
    'Back to the model with e2e_tests',
  ]);
  await demo.page.getByLabel('batchWindowMs').fill('0');
  await demo.until('Finished');
  expect(await demo.said('notice')).toHaveLength(4);
});

test('eager start: only the eager tool runs while the model streams', async () => {
  const demo = await visit('eager');
  await demo.untilShown(demo.page.getByRole('group', { name: 'notify_team' }));
  expect(await demo.lanes()).toMatchObject({
    search_docs: { state: 'running' },
    open_ticket: { state: 'waiting' },
  });
  await demo.until('Finished');
  expect((await demo.said()).at(-1)).toContain('Docs: 4 pages match. Ticket: filed');
});

test('approval: the neighbour does not wait, and the tool runs with the edited arguments', async () => {
  const demo = await visit('approval');
  await demo.untilShown(demo.page.locator('.entry.result'));
  expect(await demo.lanes()).toMatchObject({
    send_email: { state: 'waiting' },
    check_calendar: { state: 'success' },
  });
  await demo.page.clock.runFor(120_000);
  await demo.page.getByLabel('to', { exact: true }).fill('team@example.com');
  await demo.button('Approve').click();
  await demo.until('Finished');
  expect(await demo.sent()).toContain('“We launch on Friday” went to team@example.com');
  // The two minutes' thought are left out of the timeline, and it says so.
  expect((await demo.lanes()).send_email.emitted).toBeLessThan(10);
  expect(await demo.page.locator('.cut').count()).toBe(1);
});

test.each([
  ['Approve', 'error'],
  ['Deny', 'denied'],
])('approval: %s with an invalid address ends as %s, and sends nothing', async (button, state) => {
  const demo = await visit('approval');
  await demo.until('Waiting for your approval');
  await demo.page.getByLabel('to', { exact: true }).fill('nobody');
  await demo.button(button).click();
  await demo.until('Finished');
  const { send_email } = await demo.lanes();
  expect(send_email.state).toBe(state);
  expect(send_email.shapes).not.toContain('bar running');
});

test('failing hook: the output is withheld everywhere, and the others are kept', async () => {
  const demo = await visit('after-hook');
  await demo.until('Finished');
  expect(await demo.lanes()).toMatchObject({
    read_plan: { state: 'success' },
    read_billing: { state: 'withheld', emitted: undefined, delivered: expect.any(Number) },
    read_usage: { state: 'success' },
  });
  expect(await demo.said('failure')).toEqual(['The redaction service is down']);
  for (const panel of ['#entries', '#request']) {
    const text = await demo.page.locator(panel).textContent();
    expect(text).toContain('31 seats in use');
    expect(text).not.toContain('4242');
  }
});

test('timeout: both kinds of call time out, and asyncTimeout decides for the background one', async () => {
  const demo = await visit('timeout');
  await demo.until('Finished');
  expect(await demo.lanes()).toMatchObject({
    ping_api: { state: 'success' },
    ping_replica: { state: 'timeout' },
    scan_logs: { state: 'timeout' },
  });
  expect((await demo.sent()).at(-1)).toContain('timed out');
  await demo.page.getByLabel('asyncTimeout').fill('7000');
  await demo.until('Finished');
  expect((await demo.lanes()).scan_logs.state).toBe('success');
});

import { LLMock } from '@copilotkit/aimock';
import { expect, onTestFinished, test } from 'vitest';
import { serveDemo } from './site.mjs';

const visit = serveDemo();
const KEY = 'sk-a-key-for-the-mock';
const MARKUP = '<img src=x onerror=alert(1)><u>markup</u>';
const WEATHER = { id: 'call_w', name: 'weather', arguments: '{"city":"Lisbon"}' };

async function startMock() {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  await mock.start();
  onTestFinished(() => mock.stop());
  return mock;
}

async function connect({ page }, mock, model = 'my-model') {
  await page.getByRole('button', { name: 'Change model' }).click();
  await page.getByLabel('Base URL').fill(`${mock.url}/v1`);
  await page.getByLabel('Model', { exact: true }).fill(model);
  await page.getByLabel('API key').fill(KEY);
  await page.getByRole('button', { name: 'Use this endpoint' }).click();
  await page.locator('#model-name').getByText(model).waitFor();
}

test("a visitor's endpoint drives a scenario, and its key goes nowhere else", async () => {
  const mock = await startMock();
  mock.onToolResult('call_w', { content: 'Pack sunglasses.' });
  mock.onMessage('Lisbon', { toolCalls: [WEATHER] });
  const demo = await visit('fast-and-slow');
  const { page } = demo;
  const requests = [];
  page.on('request', (request) => requests.push(request));

  await connect(demo, mock);
  await demo.until('Finished');
  expect(await demo.said()).toEqual(['Pack sunglasses.']);
  expect((await demo.lanes()).weather).toMatchObject({ delivered: expect.any(Number) });

  const keyed = requests.filter((request) =>
    JSON.stringify([request.url(), request.headers(), request.postData()]).includes(KEY),
  );
  expect(keyed.map((request) => [request.url(), request.headers().authorization])).toEqual(
    Array(2).fill([`${mock.url}/v1/chat/completions`, `Bearer ${KEY}`]),
  );
  const { messages, ...rest } = keyed[1].postDataJSON();
  expect(await demo.sent()).toEqual(messages.map(({ content }) => String(content)));
  expect(JSON.parse(await page.locator('#request details pre').textContent())).toEqual(rest);

  expect(await page.context().storageState({ indexedDB: true })).toEqual({
    cookies: [],
    origins: [],
  });
  const elsewhere = async () => [sessionStorage.length, await caches.keys(), history.state];
  expect(await page.evaluate(elsewhere)).toEqual([0, [], null]);
  expect(page.url() + (await page.content())).not.toContain(KEY);
  expect(await page.getByLabel('API key').inputValue()).toBe('');

  await page.getByLabel('batchWindowMs').fill('0');
  await page.clock.runFor(200);
  expect(await demo.said(), 'a slider must not call a paid model').toEqual(['Pack sunglasses.']);

  await page.reload();
  expect(await page.locator('#model-name').textContent()).toBe('Scripted model');
});

test('a refusal is shown, and the visitor can go back to the script', async () => {
  const mock = await startMock();
  mock.nextRequestError(401, { message: `Wrong key ${MARKUP}` });
  const demo = await visit('eager');
  await connect(demo, mock);
  await demo.until('Stopped early');
  expect(await demo.said('failure')).toEqual([`Wrong key ${MARKUP}`]);
  // Chromium itself logs every failed request.
  expect(demo.problems.splice(0)).toEqual([expect.stringContaining('401')]);

  await demo.button('Change model').click();
  await demo.button('Use the scripted model').click();
  await demo.until('Finished');
  expect(await demo.said()).toContain('On it.');
});

test('a request that is retried shows as a failed model call and then a good one', async () => {
  const mock = await startMock();
  mock.nextRequestError(503);
  mock.onMessage('Q4', { content: 'It went well.' });
  const demo = await visit('background');
  await connect(demo, mock);
  await demo.until('Finished');
  const bars = await demo.page.locator('.bar.model').all();
  expect(await Promise.all(bars.map((bar) => bar.getAttribute('class')))).toEqual([
    'bar model failed',
    'bar model',
  ]);
  expect(await demo.said('user')).toHaveLength(1);
  expect(demo.problems.splice(0)).toEqual([expect.stringContaining('503')]);
});

test('markup from the model, in names and arguments, and from a tool stays text', async () => {
  const mock = await startMock();
  const email = JSON.stringify({ to: 'all@example.com', subject: `">${MARKUP}` });
  mock.on({ hasToolResult: true }, { content: MARKUP });
  mock.onMessage('Email', {
    toolCalls: [
      { id: 'call_e', name: 'send_email', arguments: email },
      { id: MARKUP, name: MARKUP, arguments: '{}' },
    ],
  });
  const demo = await visit('approval');
  await connect(demo, mock, MARKUP);
  await demo.until('Waiting for your approval');
  await demo.button('Approve').click();
  await demo.until('Finished');

  const output = `“">${MARKUP}” went to all@example.com`;
  expect(await demo.said()).toEqual([MARKUP]);
  expect(await demo.said('result')).toContain(output);
  expect(await demo.sent()).toContain(output);
  expect((await demo.lanes())[MARKUP].state).toBe('error');
  expect(await demo.page.locator('main :is(img, u)').count()).toBe(0);
});

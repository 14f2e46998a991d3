import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../support/chromium.mjs';
import { agUiClient } from './ag-ui-clients.mjs';
import { kill, testRedis, until } from './bullmq-redis.mjs';

/** For the tests that wait for a dead process's hold to run out. */
const SHORT_LEASE_MS = 2000;

/** A Redis, and the processes started on it. A gate of a kind in `closed` waits in `held`. */
async function deployment(leaseMs = 30_000) {
  const redis = await testRedis();
  const client = new Redis(redis.url).on('error', () => {});
  onTestFinished(async () => {
    client.disconnect();
    await redis.remove();
  });
  const seen = { model: [], job: [] };
  const closed = new Set();
  const held = [];
  let printed = '';

  async function start(role) {
    const env = { ...process.env, REDIS_URL: redis.url, LEASE_MS: String(leaseMs) };
    const file = new URL('chat-server-process.mjs', import.meta.url);
    const child = fork(file, [role], { env, silent: true, execArgv: [] });
    onTestFinished(() => kill(child));
    child.stderr.resume();
    child.stdout.on('data', (chunk) => {
      printed += chunk;
    });
    const ready = Promise.withResolvers();
    child.on('exit', () => ready.reject(new Error(`the ${role} process did not start`)));
    child.on('message', ({ id, kind, detail }) => {
      if (kind === 'ready') return ready.resolve(detail);
      seen[kind].push(detail);
      const open = () => child.send(id, () => {});
      if (closed.has(kind)) held.push({ child, open });
      else open();
    });
    return { child, url: await ready.promise };
  }

  return {
    redis,
    client,
    seen,
    closed,
    start,
    nextHeld: () => until(() => held.shift() ?? expect.fail('nothing has reached a gate')),
    emails: () => printed.match(/^email: .*/gm) ?? [],
    /** The model calls that were made to deliver a background result. */
    deliveries: () => seen.model.filter((messages) => messages.at(-1).source === 'async-results'),
    /** Resolves once no job and no outcome is left, so that nothing more can be delivered. */
    drained: () =>
      until(async () => expect(await client.keys('bull:*:????????????????*')).toEqual([])),
  };
}

const userOf = (web) => agUiClient(`${web.url}/chat`, 'thread');
const view = async (web) => (await fetch(`${web.url}/threads/thread`)).json();
const results = ({ messages }) => messages.filter(({ source }) => source === 'async-results');
const post = (web, body, type = 'application/json') =>
  fetch(`${web.url}/chat`, {
    method: 'POST',
    headers: { 'content-type': type },
    body: JSON.stringify({ threadId: 'thread', runId: 'run', messages: [], ...body }),
  });
const say = (web, content) => post(web, { messages: [{ id: 'm', role: 'user', content }] });
const approvalOf = ({ approvals: [{ toolCallId }] }) => ({
  resume: [{ interruptId: toolCallId, status: 'resolved', payload: { approved: true } }],
});
const lastEvent = async (response) =>
  JSON.parse((await response.text()).trim().split('data: ').at(-1));

async function expectOneReport(world, web) {
  await world.drained();
  const saved = await view(web);
  expect(results(saved)).toMatchObject([{ content: expect.stringContaining('"orders":1284') }]);
  expect(saved.messages.at(-1).content).toContain('The report has come back');
  expect(saved.running).toEqual([]);
}

describe('kill -9 of the web process', () => {
  test('while a job runs: its result waits, and reaches the model once', async () => {
    const world = await deployment();
    const [web] = await Promise.all([world.start('web'), world.start('worker')]);
    world.closed.add('job');
    await userOf(web).say('report 0');
    const job = await world.nextHeld();

    await kill(web.child);
    job.open();
    await until(async () => expect(await world.client.llen('bull:tools-outcomes:wait')).toBe(1));

    await expectOneReport(world, await world.start('web'));
    expect([world.seen.job.length, world.deliveries().length]).toEqual([1, 1]);
  });

  test('while the model reads a result: it is asked again, with the result once', async () => {
    const world = await deployment(SHORT_LEASE_MS);
    const web = await world.start('web');
    await userOf(web).say('report 0');
    world.closed.add('model');
    await world.start('worker');
    await world.nextHeld();

    await kill(web.child);
    world.closed.clear();

    await expectOneReport(world, await world.start('web'));
    expect(world.seen.job).toHaveLength(1);
    expect(world.deliveries().map((messages) => results({ messages }).length)).toEqual([1, 1]);
  });

  test('while an approval is pending: the next process takes the answer', async () => {
    const world = await deployment();
    const web = await world.start('web');
    const user = userOf(web);
    await user.say('email Hello');

    await kill(web.child);
    user.client.url = `${(await world.start('web')).url}/chat`;
    await user.answer({ approved: true });

    expect(user.history().slice(-2)).toEqual(['tool: Sent.', 'assistant: The tool said: Sent.']);
    await until(() => expect(world.emails()).toEqual(['email: "Hello"']));
    expect(world.seen.model.map((messages) => messages.at(-1).role)).toEqual(['user', 'tool']);
  });
});

describe('kill -9 of a worker', () => {
  test('another gets the job, under the same key, and the model gets one result', async () => {
    const world = await deployment(SHORT_LEASE_MS);
    const [web, first] = await Promise.all([world.start('web'), world.start('worker')]);
    world.closed.add('job');
    await userOf(web).say('report 0');
    await world.nextHeld();

    await kill(first.child);
    world.closed.clear();
    const second = await world.start('worker');

    await expectOneReport(world, web);
    expect(world.seen.job).toEqual([world.seen.job[0], world.seen.job[0]]);
    expect(world.deliveries()).toHaveLength(1);
    expect(results(await view(web))[0].content).toContain(`"builtBy":${second.child.pid}`);
  });

  test('a job that loses two workers is given up, and the model is told', async () => {
    const world = await deployment(SHORT_LEASE_MS);
    const [web] = await Promise.all([world.start('web'), world.start('worker')]);
    world.closed.add('job');
    await userOf(web).say('report 0');
    for (let round = 0; round < 2; round++) {
      await kill((await world.nextHeld()).child);
      await world.start('worker');
    }
    await world.drained();
    expect(results(await view(web))).toMatchObject([{ content: expect.stringMatching(/stalled/) }]);
  });
});

describe('two replicas', () => {
  test('get one approval at once, and the tool runs once', async () => {
    const world = await deployment();
    const replicas = await Promise.all([world.start('web'), world.start('web')]);
    await userOf(replicas[0]).say('email Hello');
    const approval = approvalOf(await view(replicas[1]));

    const ends = await Promise.all(replicas.map((web) => post(web, approval).then(lastEvent)));

    expect(ends.map(({ type }) => type)).toEqual(['RUN_FINISHED', 'RUN_FINISHED']);
    await until(() => expect(world.emails()).toHaveLength(1));
    expect(world.seen.model).toHaveLength(2);
    const { messages } = await view(replicas[0]);
    expect(messages.slice(2).map(({ content }) => content)).toEqual([
      'Sent.',
      'The tool said: Sent.',
    ]);
  });

  test('one that has lost its lease cannot save, so it starts no tool', async () => {
    const world = await deployment();
    const [slow, quick] = await Promise.all([world.start('web'), world.start('web')]);
    world.closed.add('model');
    const late = say(slow, 'report 0').then(lastEvent);
    const thinking = await world.nextHeld();
    world.closed.clear();

    await world.client.del('lease:thread');
    await lastEvent(await say(quick, 'Hello'));
    thinking.open();

    expect(await late).toMatchObject({ message: expect.stringContaining('Another process') });
    expect((await view(slow)).messages.map(({ role }) => role)).toEqual(['user', 'assistant']);
    expect(await world.client.llen('bull:tools:wait')).toBe(0);
  });
});

test('Redis going away gives a clear error, and loses nothing that was saved', async () => {
  const world = await deployment();
  const [web] = await Promise.all([world.start('web'), world.start('worker')]);
  world.closed.add('job');
  await userOf(web).say('report 0');
  const job = await world.nextHeld();
  world.closed.clear();
  await lastEvent(await say(web, 'email Hello'));
  const saved = await view(web);
  world.closed.add('model');
  const messages = [{ id: 'm', role: 'user', content: 'report 0' }];
  const underWay = post(web, { threadId: 'other', messages }).then(lastEvent);
  const thinking = await world.nextHeld();
  world.closed.clear();

  await world.redis.kill();
  thinking.open();
  job.open();
  const unavailable = expect.stringContaining('Redis is unavailable');
  expect(await underWay).toEqual({ type: 'RUN_ERROR', message: unavailable });
  const refused = await post(web, approvalOf(saved));
  expect([refused.status, await refused.text()]).toEqual([503, unavailable]);
  expect(world.emails()).toEqual([]);

  await world.redis.restart();
  await world.drained();
  await until(async () => expect(await view(web)).toEqual({ ...saved, running: [] }));
  await lastEvent(await post(web, approvalOf(saved)));
  await expectOneReport(world, web);
  await until(() => expect(world.emails()).toHaveLength(1));
  expect(world.seen.job).toHaveLength(1);
});

test('bad requests are refused, and a closed tab does not stop a run', async () => {
  const world = await deployment();
  const web = await world.start('web');
  const refusals = await Promise.all([
    post(web, {}, 'text/plain'),
    post(web, { threadId: 'a:b' }),
    post(web, { messages: 'Hi' }),
    fetch(`${web.url}/store.mjs`),
  ]);
  expect(refusals.map(({ status }) => status)).toEqual([415, 400, 400, 404]);

  world.closed.add('model');
  const response = await say(web, 'Hello');
  const thinking = await world.nextHeld();
  await response.body.cancel();
  await view(web);
  thinking.open();
  await until(async () => expect((await view(web)).messages).toHaveLength(2));
});

describe('start.mjs', () => {
  function launch(more) {
    const dir = mkdtempSync(join(tmpdir(), 'toolrun-chat-'));
    const env = { ...process.env, DATA_DIR: dir, PORT: '0', ...more };
    const child = spawn(process.execPath, ['examples/chat-server/start.mjs'], { env });
    // The pipes close when the last of the processes that share them has ended.
    const closed = once(child, 'close');
    onTestFinished(async () => {
      child.kill();
      await closed;
      rmSync(dir, { recursive: true });
    });
    return { child, closed };
  }

  test('says what to install when there is no redis-server', async () => {
    const { child, closed } = launch({ PATH: '/nonexistent' });
    expect(await text(child.stderr)).toContain('apt-get install redis-server');
    expect((await closed)[0]).toBe(1);
  });

  test('serves a page that chats, starts again what is killed, and stops it all', async () => {
    const { child, closed } = launch();
    let printed = '';
    child.stderr.resume();
    child.stdout.on('data', (chunk) => {
      printed += chunk;
    });
    const pids = (name) =>
      [...printed.matchAll(new RegExp(`${name} has pid (\\d+)`, 'g'))].map(([, pid]) => +pid);
    const url = await until(() => /Chat at (\S+)/.exec(printed)[1]);
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(url);
    const type = async (message) => {
      await page.getByLabel('Message').fill(message);
      await page.keyboard.press('Enter');
    };

    await type('email <b>Lunch</b>');
    await page.getByRole('button', { name: 'Approve' }).click();
    await page.getByText('The tool said: Sent.').waitFor();
    expect(await page.locator('#thread b').count()).toBe(0);

    process.kill(pids('worker')[0], 'SIGKILL');
    await type('report 0');
    await page.getByText('The report has come back').waitFor();
    await page.reload();
    await page
      .getByText(`"builtBy":${pids('worker')[1]}`)
      .first()
      .waitFor();

    process.kill(pids('redis')[0], 'SIGKILL');
    await until(() => expect(pids('redis')).toHaveLength(2));
    await page.reload();
    await page.getByText('The report has come back').waitFor();

    child.kill('SIGINT');
    await closed;
    expect(() => process.kill(pids('redis')[1], 0)).toThrow();
  });
});

// However awkward the moment, a background result reaches the model once or stays in the queue.

import { describe, expect, test, vi } from 'vitest';
import {
  advance,
  agentWith,
  background,
  calling,
  deliveries,
  drain,
  held,
  instant,
  never,
  occurrences,
  pluck,
  record,
  statuses,
  throwing,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const failure = new Error('failed');
const manually = { asyncTools: { autoContinue: false } };

/** An agent that has started the jobs a and b, and will answer with `turns` next. */
async function waiting(turns, options) {
  const [a, b, onError] = [background('a'), background('b'), vi.fn()];
  const made = agentWith([calling('a', 'b'), 'Wait', ...turns], {
    tools: [a, b, instant('look')],
    hooks: { onError },
    ...options,
  });
  await made.agent.run('go');
  const told = (text) => occurrences(deliveries(made.requests.at(-1).messages), text);
  return { ...made, a, b, told, onError };
}

describe('a result is delivered once when it arrives', () => {
  test.each([
    ['a final answer', { text: 'Hello' }],
    ['more calls', calling('look')],
  ])('during a model call that gives %s', async (_, turn) => {
    const slow = held();
    const { agent, a, told, requests } = await waiting([slow, 'Done']);
    agent.run('hi');
    await a.finish('ALPHA');
    await advance(10_000);
    expect(requests).toHaveLength(3);
    slow.calls[0].resolve(turn);
    await advance(10_000);
    expect([told('ALPHA'), requests.length]).toEqual([1, 4]);
  });

  test('during a continuation', async () => {
    const slow = held();
    const { agent, a, b, told } = await waiting([slow, 'Done']);
    await a.finish('ALPHA');
    await advance(500);
    await b.finish('BETA');
    slow.calls[0].resolve({ text: 'One' });
    expect((await agent.idle()).output_text).toBe('Done');
    expect([told('ALPHA'), told('BETA')]).toEqual([1, 1]);
  });

  test("just before a run, where it goes ahead of the user's input", async () => {
    const { agent, a, told, requests } = await waiting(['Hello']);
    await a.finish('ALPHA');
    await advance(499);
    await agent.run('hi');
    await advance(10_000);
    expect([told('ALPHA'), requests.length]).toEqual([1, 3]);
    expect(requests[2].messages.slice(-2)).toMatchObject([
      { source: 'async-results' },
      { content: 'hi' },
    ]);
  });

  test.each([0, 1, 2, 3, 5, 8])('%i microtasks before a run', async (ticks) => {
    const { agent, a, b, told } = await waiting(['One', 'Two']);
    await a.finish('ALPHA');
    b.runs[0].resolve('BETA');
    for (let tick = 0; tick < ticks; tick++) await null;
    await agent.run('hi');
    await agent.idle();
    expect([told('ALPHA'), told('BETA')]).toEqual([1, 1]);
  });

  test('to listeners that throw', async () => {
    const { agent, a, told, onError } = await waiting(['Done']);
    const types = ['async:tool:complete', 'async:continuation:start', 'execution:complete'];
    for (const type of types) agent.on(type, throwing(failure));
    await a.finish('ALPHA');
    await advance(10_000);
    expect([told('ALPHA'), onError.mock.calls.length]).toEqual([1, 3]);
  });
});

describe('a result goes back to the queue, and starts nothing by itself,', () => {
  test.each([
    ['fails', (_, slow) => slow.calls[0].reject(failure), 'rejected'],
    ['is aborted', (agent) => agent.abort(), 'resolved'],
  ])("when its continuation's model call %s", async (_, end, idling) => {
    const slow = held();
    const { agent, a, b, told, requests } = await waiting([slow, 'Done']);
    const idle = track(agent.idle());
    await a.finish('ALPHA');
    await b.finish('BETA');
    end(agent, slow);
    await advance(10_000);
    expect([idle.state, requests.length, deliveries(agent.messages)]).toEqual([idling, 3, []]);
    expect(pluck(agent.getPendingAsyncTools(), 'result')).toEqual(['ALPHA', 'BETA']);
    await agent.continueWithAsyncResults();
    expect([told('ALPHA'), told('BETA')]).toEqual([1, 1]);
  });

  test('when the run that took it fails, and keeps its place', async () => {
    const slow = held();
    const { agent, a, b, requests } = await waiting([slow, 'Done'], manually);
    await a.finish('ALPHA');
    track(agent.run('hi'));
    await b.finish('BETA');
    slow.calls[0].reject(failure);
    await agent.run('again');
    expect(pluck(requests.at(-1).messages.slice(-3), 'content')).toEqual([
      'Wait',
      expect.stringMatching(/ALPHA.*BETA/s),
      'again',
    ]);
  });

  test('and onError hears of a continuation that nobody awaits', async () => {
    const { a, onError } = await waiting([failure]);
    await a.finish('ALPHA');
    await advance(10_000);
    expect(onError.mock.calls).toMatchObject([[failure, {}]]);
  });

  test('nor does one that arrived during the run that failed', async () => {
    const slow = held();
    const { agent, a, requests } = await waiting([slow, 'Done']);
    track(agent.run('hi'));
    await a.finish('ALPHA');
    slow.calls[0].reject(failure);
    await advance(10_000);
    expect([requests.length, agent.getPendingAsyncTools()[0].result]).toEqual([3, 'ALPHA']);
  });
});

test('a result that the model answered is not taken back by a later failure', async () => {
  const { agent, a, told } = await waiting([calling('look'), failure, 'Done']);
  await a.finish('ALPHA');
  await advance(500);
  await agent.resume();
  expect(told('ALPHA')).toBe(1);
});

describe('idle()', () => {
  test('rejects for a continuation that failed before it was called, unless a run came between', async () => {
    const { agent, a, b } = await waiting([failure, failure, 'Hello']);
    await a.finish('ALPHA');
    await advance(500);
    const idle = track(agent.idle());
    await drain();
    expect(idle.error).toBe(failure);
    await b.finish('BETA');
    await agent.run('hi');
    expect((await agent.idle()).output_text).toBe('Hello');
  });

  test('leaves the failure of a run to that run', async () => {
    const { agent } = agentWith(['Hello', () => drain().then(throwing(failure))]);
    await agent.run('hi');
    track(agent.run('again'));
    expect((await agent.idle()).output_text).toBe('Hello');
  });
});

describe('continuing by hand', () => {
  test('follows idle(), which waits for every result', async () => {
    const { agent, a, b, requests } = await waiting(['Done'], manually);
    await expect(agent.continueWithAsyncResults()).rejects.toThrow('No async results to deliver');
    const [idle, limits] = [track(agent.idle()), record(agent, 'async:continuation:limit')];
    await a.finish('ALPHA');
    await advance(10_000);
    expect([idle.state, limits]).toEqual(['pending', []]);
    await b.finish('BETA');
    expect([idle.value.output_text, requests.length]).toEqual(['Wait', 2]);
    const first = agent.continueWithAsyncResults();
    await expect(agent.continueWithAsyncResults()).rejects.toThrow(
      'A continuation is already in progress',
    );
    expect((await first).output_text).toBe('Done');
    expect(deliveries(agent.messages)[0]).toMatch(/\(a\).*\(b\).*continue\.$/s);
  });

  test('with given results replaces a queued call and a running one', async () => {
    const { agent, a, b, told } = await waiting(['Done'], manually);
    await a.finish('ALPHA');
    await agent.continueWithAsyncResults([
      { toolCallId: 'a', toolName: 'a', status: 'success', content: 'GIVEN', duration: 1 },
      { toolCallId: 'b', status: 'error', content: '', errorMessage: 'BROKEN' },
    ]);
    await b.finish('BETA');
    expect(['GIVEN', 'Error: BROKEN', 'ALPHA'].map(told)).toEqual([1, 1, 0]);
    expect(agent.getPendingAsyncTools()).toEqual([]);
  });

  test('keeps given results when the model fails', async () => {
    const { agent } = await waiting([failure], manually);
    const given = [{ toolCallId: 'a', status: 'success', content: 'GIVEN' }];
    await expect(agent.continueWithAsyncResults(given)).rejects.toBe(failure);
    expect(statuses(agent.getPendingAsyncTools()).toSorted()).toEqual(['completed', 'running']);
  });

  test.each([{}, manually])('works from a listener, with %j', async (options) => {
    const { agent, a, told, requests, onError } = await waiting(['Done'], options);
    agent.on('async:tool:complete', () => agent.continueWithAsyncResults());
    await a.finish('ALPHA');
    expect(told('ALPHA')).toBe(1);
    await advance(10_000);
    expect([requests.length, onError.mock.calls]).toEqual([3, []]);
  });

  test.each([
    ['takes the results', calling('look'), true],
    ['leaves them', { text: 'Hello' }, false],
  ])('during a run that %s waits its turn', async (_, turn, shared) => {
    const slow = held();
    const { agent, a, told } = await waiting([slow, 'Done'], manually);
    const run = agent.run('hi');
    await a.finish('ALPHA');
    const continuation = agent.continueWithAsyncResults();
    await drain();
    slow.calls[0].resolve(turn);
    expect((await continuation).output_text).toBe('Done');
    expect([(await continuation) === (await run), told('ALPHA')]).toEqual([shared, 1]);
  });

  test('words given results as the engine would its own', async () => {
    const { agent } = await waiting(['Done'], manually);
    const image = { mediaType: 'image/png', data: 'AQID' };
    await agent.continueWithAsyncResults([
      { toolCallId: 'a', status: 'success', content: 'Chart', media: [image] },
      { toolCallId: 'x', toolName: 'remote', status: 'error', content: 'Error: no' },
      { toolCallId: 'y', toolName: 'remote', status: 'withheld', content: 'It ran' },
    ]);
    const [{ text }, media] = deliveries(agent.messages)[0];
    expect(text.split('\n\n').slice(0, 3)).toEqual([
      '[Async Tool Results]\nTool "a" (a) completed:\nChart',
      'Tool "remote" (x) failed:\nError: no',
      'Tool "remote" (y) completed:\nIt ran',
    ]);
    expect(media).toMatchObject(image);
  });

  test('ends when its signal fires, and keeps a given result as it was given', async () => {
    const [{ agent }, controller] = [await waiting([never], manually), new AbortController()];
    const given = [{ toolCallId: 'a', status: 'timeout', content: 'Too slow' }];
    const continuation = track(agent.continueWithAsyncResults(given, controller));
    await drain();
    controller.abort(failure);
    await drain();
    expect(continuation.error).toBe(failure);
    expect(statuses(agent.getPendingAsyncTools())).toEqual(['timeout', 'running']);
  });

  test("has its own context, or else the latest run's or stream's", async () => {
    const contexts = [];
    const hooks = { onBeforeModelCall: ({ context }) => void contexts.push(context) };
    const { agent } = agentWith(Array(7).fill('ok'), { hooks });
    const given = [{ toolCallId: 'a', status: 'success', content: 'GIVEN' }];
    await agent.run('go', { context: 'run' });
    await agent.continueWithAsyncResults(given);
    await agent.continueWithAsyncResults(given, { context: 'own' });
    for (const context of ['stream', undefined]) {
      await Array.fromAsync(agent.stream('go', { context }));
      await agent.continueWithAsyncResults(given);
    }
    expect(contexts).toEqual(['run', 'run', 'own', 'stream', 'stream', undefined, undefined]);
  });
});

test('cancelling everything also drops the delivery that an abort would put back', async () => {
  const job = background('job');
  const { agent } = agentWith([calling('job'), 'Started', never], { tools: [job] });
  await agent.run('Go');
  await job.finish('late');
  agent.abort();
  agent.cancelAllAsyncTools();
  await drain();
  expect(agent.getPendingAsyncTools()).toEqual([]);
});

test('a given result with only an errorMessage has failed', async () => {
  const { agent } = agentWith(['Heard']);
  await agent.continueWithAsyncResults([{ toolCallId: 'a', errorMessage: 'boom' }]);
  expect(deliveries(agent.messages)[0]).toContain('failed:\nError: boom');
});

import { getEventListeners } from 'node:events';
import { Agent } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import {
  advance,
  agentWith,
  background,
  call,
  calling,
  drain,
  expectValidHistory,
  gate,
  held,
  instant,
  manual,
  never,
  pluck,
  record,
  roles,
  statuses,
  throwing,
  toolMessages,
  track,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const failure = new Error('model failed');

describe('the loop', () => {
  test('goes on while there are calls, whatever the finish reason', async () => {
    const usage = { inputTokens: 10, outputTokens: 1 };
    const turns = [
      { text: 'Looking', ...calling(call('a', 'id', '{"n":1}')), finishReason: 'stop', usage },
      { text: 'Found', finishReason: 'tool-calls', usage },
      { text: 'Again', usage },
    ];
    const { agent, requests } = agentWith(turns, {
      instructions: 'Be brief',
      tools: [instant('a')],
    });
    expect(await agent.run('go')).toEqual({
      status: 'completed',
      output_text: 'Found',
      usage: { inputTokens: 20, outputTokens: 2, totalTokens: 22 },
    });
    expect(agent.messages).toEqual([
      { role: 'user', content: 'go' },
      { role: 'assistant', content: 'Looking', toolCalls: [call('a', 'id', { n: 1 })] },
      { role: 'tool', toolCallId: 'id', toolName: 'a', status: 'success', content: 'a done' },
      { role: 'assistant', content: 'Found' },
    ]);
    expect(requests[1]).toMatchObject({ instructions: 'Be brief', tools: [{ name: 'a' }] });
    expect(requests[1].messages).toEqual(agent.messages.slice(0, 3));
    expect((await agent.run('more')).usage.inputTokens).toBe(10);
  });

  test('keeps media in the history as plain JSON', async () => {
    const image = { mediaType: 'image/png', data: new Uint8Array([1, 2, 3]) };
    const tools = [instant('a', 1, { toModelOutput: () => ({ text: 'chart', media: [image] }) })];
    const { agent } = agentWith([calling('a'), 'ok'], { tools });
    await agent.run([{ type: 'text', text: 'Look' }, image]);
    const stored = { mediaType: 'image/png', data: 'AQID' };
    expect(agent.messages[0].content).toMatchObject([{ text: 'Look' }, stored]);
    expect(agent.messages[2].media).toEqual([stored]);
  });

  test.each([
    [undefined, 50],
    [2, 2],
  ])('with maxIterations %s stops at %i model calls', async (maxIterations, count) => {
    const model = vi.fn(() => calling('a'));
    const agent = Agent.create({ model, tools: [instant('a')], maxIterations });
    expect((await agent.run('go')).status).toBe('max_iterations');
    expect(model).toHaveBeenCalledTimes(count);
    expectValidHistory(agent.messages);
  });

  test.each(['length', 'content-filter'])(
    'is incomplete when cut off by %s',
    async (finishReason) => {
      const { agent } = agentWith([{ text: 'Once upon', finishReason }]);
      expect(await agent.run('go')).toMatchObject({
        status: 'incomplete',
        output_text: 'Once upon',
      });
    },
  );

  test('does not run a last call whose arguments were cut off', async () => {
    const turn = {
      ...calling(call('a', 'whole', ''), call('a', 'cut', '')),
      finishReason: 'length',
    };
    const { agent } = agentWith([turn, 'ok'], { tools: [instant('a')] });
    await agent.run('go');
    expect(toolMessages(agent.messages)).toMatchObject([
      { status: 'success' },
      { status: 'error', content: expect.stringContaining('cut off') },
    ]);
  });

  test('makes one model call at a time', async () => {
    const model = held();
    const agent = Agent.create({ model });
    const runs = [agent.run('first'), agent.run('second')];
    await drain();
    expect(model.calls).toHaveLength(1);
    model.calls[0].resolve({ text: 'one' });
    await drain();
    model.calls[1].resolve({ text: 'two' });
    expect(pluck(await Promise.all(runs), 'output_text')).toEqual(['one', 'two']);
    expect(pluck(agent.messages, 'content')).toEqual(['first', 'one', 'second', 'two']);
  });

  test('has no text and records no message for an empty answer', async () => {
    const { agent } = agentWith([{ text: 'Looking', ...calling('a') }, {}], {
      tools: [instant('a')],
    });
    expect((await agent.run('go')).output_text).toBe('');
    expect(roles(agent.messages)).toEqual(['user', 'assistant', 'tool']);
  });

  test('resumed with nothing to do gives the last text again', async () => {
    const { agent } = agentWith(['Hello']);
    await agent.run('go');
    expect((await agent.resume()).output_text).toBe('Hello');
  });

  test('takes the total that a model gives for its usage', async () => {
    const usage = { inputTokens: 1, outputTokens: 2, totalTokens: 9 };
    expect((await agentWith([{ text: 'ok', usage }]).agent.run('go')).usage).toEqual(usage);
  });
});

describe('a failed model call', () => {
  const busy = (headers) =>
    Object.assign(new Error('busy'), { isRetryable: true, responseHeaders: headers });

  test('takes back the input that it never answered', async () => {
    const { agent } = agentWith([failure, 'ok']);
    await expect(agent.run('lost')).rejects.toBe(failure);
    await agent.run('again');
    expect(pluck(agent.messages, 'content')).toEqual(['again', 'ok']);
  });

  test('keeps finished results, and resume goes on from them', async () => {
    const tool = instant('a');
    const { agent } = agentWith([calling('a'), failure, 'ok'], { tools: [tool] });
    await expect(agent.run('go')).rejects.toBe(failure);
    expect(roles(agent.messages)).toEqual(['user', 'assistant', 'tool']);
    expect((await agent.resume()).output_text).toBe('ok');
    expect(tool.execute).toHaveBeenCalledOnce();
  });

  test('is any stream that ends without finish, and nothing of it runs', async () => {
    const tool = instant('a');
    const parts = [
      { type: 'text', text: 'Hi' },
      { type: 'tool-call', ...call('a') },
    ];
    const { agent } = agentWith([parts, calling('a'), 'ok'], { tools: [tool] });
    const events = record(agent, 'tool:call');
    await expect(agent.run('go')).rejects.toThrow(/stream ended/);
    expect([agent.messages, tool.execute.mock.calls, events]).toEqual([[], [], []]);
    await agent.run('again');
    expect(pluck(events, 'toolCallId')).toEqual(['a']);
  });

  test('is retried twice if it may be, when the provider says', async () => {
    const errors = [busy({ 'retry-after': '7' }), busy(), busy()];
    const { agent, requests } = agentWith([...errors, 'never asked']);
    const run = track(agent.run('go'));
    await advance(6999);
    expect(requests).toHaveLength(1);
    await advance(1);
    expect(requests).toHaveLength(2);
    await advance(60_000);
    expect(run.error).toBe(errors[2]);
  });

  test('is not retried once output has arrived', async () => {
    async function* stream() {
      yield { type: 'text', text: 'Hi' };
      throw busy();
    }
    await expect(agentWith([stream, 'never asked']).agent.run('go')).rejects.toThrow('busy');
  });

  test.each([
    ['in milliseconds', { 'retry-after-ms': '7000', 'retry-after': '9' }],
    ['as a date', { 'retry-after': new Date(7000).toUTCString() }],
  ])('is retried after a wait that is given %s', async (_, headers) => {
    vi.setSystemTime(0);
    const { agent, requests } = agentWith([busy(headers), 'ok']);
    agent.run('go');
    await advance(6999);
    expect(requests).toHaveLength(1);
    await advance(1);
    expect(requests).toHaveLength(2);
  });

  test('is not retried if the provider asks for more than a minute', async () => {
    const run = track(agentWith([busy({ 'retry-after': '61' })]).agent.run('go'));
    await drain();
    expect(run.state).toBe('rejected');
  });
});

describe('an abort', () => {
  test.each([
    ['the signal', (_, controller) => controller.abort(failure)],
    ['abort()', (agent) => agent.abort(failure)],
  ])(
    'by %s rejects at once, cancels what the run started, and leaves a valid history',
    async (_, abort) => {
      const [stuck, job, controller] = [manual('stuck'), background('job'), new AbortController()];
      const turns = [calling(call('job', 'earlier')), 'ok', calling('a', 'stuck', 'job'), 'next'];
      const { agent, requests } = agentWith(turns, { tools: [instant('a'), stuck, job] });
      await agent.run('first');
      const run = agent.run('second', controller);
      await drain();
      abort(agent, controller);
      await expect(run).rejects.toBe(failure);
      expect([...stuck.runs, ...job.runs].map(({ ctx }) => ctx.signal.aborted)).toEqual([
        true,
        false,
        true,
      ]);
      expect(statuses(toolMessages(agent.messages)).slice(1)).toEqual([
        'success',
        'cancelled',
        'running',
      ]);
      expectValidHistory(agent.messages);
      await advance(10_000);
      expect(requests).toHaveLength(3);
      expect((await agent.run('third')).output_text).toBe('next');
    },
  );

  test.each([
    ['the model', { model: never }],
    ['its stream', { model: () => ({ [Symbol.asyncIterator]: () => ({ next: never }) }) }],
    ['a retry', { model: throwing({ isRetryable: true }) }],
    ['onBeforeModelCall', { hooks: { onBeforeModelCall: never } }],
  ])('ends the wait for %s', async (_, options) => {
    const [{ agent }, controller] = [agentWith([], options), new AbortController()];
    const run = agent.run('go', controller);
    await drain();
    controller.abort(failure);
    await expect(run).rejects.toBe(failure);
    expect([agent.messages, vi.getTimerCount()]).toEqual([[], 0]);
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  });

  test("fires the model's signal, and drops its late answer", async () => {
    const [model, tool] = [held(), instant('a')];
    const agent = Agent.create({ model, tools: [tool] });
    track(agent.run('go'));
    await drain();
    agent.abort(failure);
    await drain();
    expect(model.calls[0].args.signal.reason).toBe(failure);
    model.calls[0].resolve(calling('a'));
    await drain();
    expect([agent.messages, tool.execute.mock.calls]).toEqual([[], []]);
  });

  test('of a run that waits its turn leaves the one under way', async () => {
    const [model, controller] = [held(), new AbortController()];
    const agent = Agent.create({ model });
    const [first, second] = [agent.run('first'), agent.run('second', controller)];
    controller.abort(failure);
    await expect(second).rejects.toBe(failure);
    model.calls[0].resolve({ text: 'one' });
    await first;
    await expect(agent.run('third', controller)).rejects.toBe(failure);
    expect(pluck(agent.messages, 'content')).toEqual(['first', 'one']);
  });

  test('by destroy ends waiting runs too, and refuses more', async () => {
    const agent = Agent.create({ model: never });
    const waits = [agent.run('first'), agent.run('second'), agent.idle()].map(track);
    await drain();
    agent.destroy();
    await drain();
    expect(pluck(waits, 'state')).toEqual([
      'rejected',
      'rejected',
      expect.not.stringMatching('pending'),
    ]);
    await expect(agent.run('third')).rejects.toThrow(/destroyed/);
  });

  test("leaves the model's stream at its next part, which nobody hears", async () => {
    const [next, ended] = [gate(), vi.fn()];
    async function* stream() {
      try {
        yield await next.promise;
        await never();
      } finally {
        ended();
      }
    }
    const { agent } = agentWith([stream]);
    const events = record(agent, 'text:delta');
    track(agent.run('go'));
    agent.abort();
    await drain();
    next.resolve({ type: 'text', text: 'late' });
    await drain();
    expect([events, ended.mock.calls.length]).toEqual([[], 1]);
  });
});

test('a tool that is removed during a model call does not run, though it was active', async () => {
  const tool = instant('a');
  const removing = () => {
    agent.setTools([]);
    return calling('a');
  };
  const hooks = { onBeforeModelCall: ({ iteration }) => ({ activeTools: iteration ? [] : ['a'] }) };
  const { agent } = agentWith([removing, 'Done'], { tools: [tool], hooks });
  await agent.run('Go');
  expect(tool.execute).not.toHaveBeenCalled();
});

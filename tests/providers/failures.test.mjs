import { describe, expect, test, vi } from 'vitest';
import { gate, provider, providers, start } from './providers.mjs';
import { say } from './wire.mjs';

const call = (id, json = '{"to":"Ada"}') => ({ id, name: 'send', json });
const limited = (seconds) => ({ status: 429, headers: { 'retry-after': String(seconds) } });

describe.each(providers)('$name', (provider) => {
  async function setUp(turns) {
    const send = vi.fn(() => 'sent');
    const tools = [{ name: 'send', execute: send }];
    return { send, ...(await start(provider, turns, { tools })) };
  }

  test('a 429 is tried again after the wait that it names', async ({ onTestFinished }) => {
    const { agent, requests } = await setUp([limited(37), say('Hello')]);
    // Shortens that one wait, and leaves the timers of the HTTP client alone.
    const real = setTimeout;
    const waited = [];
    const timers = vi.spyOn(globalThis, 'setTimeout').mockImplementation((run, ms, ...rest) => {
      if (!(ms > 30_000 && ms <= 37_001)) return real(run, ms, ...rest);
      waited.push(requests.length);
      vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 37_001);
      return real(run, 0);
    });
    onTestFinished(() => vi.restoreAllMocks());
    expect((await agent.run('Hi')).output_text).toBe('Hello');
    timers.mockRestore();
    expect(waited).toEqual([1]);
    expect(requests[1]).toEqual(requests[0]);
  });

  test('the third 429 fails the run, and the input is taken back', async () => {
    const { agent, requests } = await setUp([limited(0), limited(0), limited(0), say('Hello')]);
    await expect(agent.run('Hi')).rejects.toMatchObject({ statusCode: 429 });
    expect(requests).toHaveLength(3);
    expect(agent.messages).toEqual([]);
  });

  test('a 401 is not tried again', async () => {
    const { agent, requests } = await setUp([{ status: 401 }]);
    await expect(agent.run('Hi')).rejects.toThrow('Refused with 401');
    expect(requests).toHaveLength(1);
  });

  test.each([
    ['error', /Overloaded/],
    ['cut', /terminated|Failed to process/],
    ['close', /ended/],
  ])('a stream that ends in a fault (%s) runs nothing, and can be resumed', async (fault, why) => {
    const hold = gate();
    const broken = { blocks: [{ text: 'And again.' }, call('b')], fault, hold };
    const { agent, requests, send } = await setUp([{ blocks: [call('a')] }, broken, say('Done')]);
    agent.on('text:delta', hold.open);
    await expect(agent.run('Hi')).rejects.toThrow(why);
    expect(requests).toHaveLength(2);
    expect(agent.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool']);

    expect((await agent.resume()).output_text).toBe('Done');
    expect(requests[2]).toEqual(requests[1]);
    expect(send).toHaveBeenCalledOnce();
  });

  test.each(['', '{"to":"Ad', '{"to":"Ada",'])(
    'a call cut off at `%s` does not run',
    async (json) => {
      const turn = { blocks: [call('a'), call('b', json)], finish: 'length' };
      const { agent, send } = await setUp([turn, say('Sorry')]);
      expect((await agent.run('Hi')).status).toBe('completed');
      expect(send.mock.calls.map(([, { toolCallId }]) => toolCallId)).toEqual(['a']);
      expect(agent.messages.filter(({ role }) => role === 'tool')).toMatchObject([
        { toolCallId: 'a', status: 'success' },
        { toolCallId: 'b', status: 'error' },
      ]);
    },
  );

  test('a call with no arguments runs if the turn was not cut off', async () => {
    const { agent, send } = await setUp([{ blocks: [call('a', '')] }, say('Done')]);
    await agent.run('Hi');
    expect(send.mock.calls.map(([args]) => args)).toEqual([{}]);
  });

  test('a whole `{}` runs even if the turn was cut off after it', async () => {
    const { agent, send } = await setUp([
      { blocks: [call('a', '{}')], finish: 'length' },
      say('Done'),
    ]);
    await agent.run('Hi');
    expect(send).toHaveBeenCalledOnce();
  });

  test('text that is cut off is incomplete', async () => {
    const { agent } = await setUp([{ ...say('Once upon'), finish: 'length' }]);
    expect(await agent.run('Hi')).toMatchObject({ status: 'incomplete', output_text: 'Once upon' });
  });

  test('an abort closes a connection on which nothing has come yet', async () => {
    const { agent, closed } = await setUp([{ blocks: [], hold: gate() }]);
    const run = agent.run('Hi');
    while (closed.length === 0) await new Promise(setImmediate);
    agent.abort();
    await expect(run).rejects.toThrow('aborted');
    await closed[0];
  });

  test('an abort closes the connection', async () => {
    const { agent, closed } = await setUp([{ ...say('Once upon'), hold: gate() }]);
    const reason = new Error('stop');
    agent.once('text:delta', () => agent.abort(reason));
    await expect(agent.run('Hi')).rejects.toBe(reason);
    await closed[0];
  });
});

// The other providers do not say whether an error inside a stream is worth another try.
test.each(['Anthropic', 'OpenAI Chat', 'OpenAI Responses'])(
  '%s is tried again after an overload that its stream reports before any output',
  async (name) => {
    const { agent } = await start(provider(name), [{ blocks: [], fault: 'error' }, say('Hello')]);
    expect((await agent.run('Hi')).output_text).toBe('Hello');
  },
);

test('Anthropic is told which calls failed, and one that is withheld did not', async () => {
  const fail = () => Promise.reject(new Error('no'));
  const tools = [
    { name: 'send', execute: ({ to }) => (to ? 'sent' : fail()), toModelOutput: fail },
  ];
  const turns = [{ blocks: [call('a', '{}'), call('b')] }, say('Sorry')];
  const { agent, requests } = await start(provider('Anthropic'), turns, {
    tools,
    hooks: { onError() {} },
  });
  await agent.run('Hi');
  expect(requests[1].messages[2].content.map(({ is_error }) => is_error)).toEqual([
    true,
    undefined,
  ]);
});

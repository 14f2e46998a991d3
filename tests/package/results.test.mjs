import { Executor } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import {
  agentWith,
  background,
  call,
  calling,
  callsTo,
  expectValidHistory,
  instant,
  manual,
  pluck,
  record,
  resultOf,
  statuses,
  throwing,
  toolMessages,
} from './support.mjs';

const returning = (output, options) => resultOf({ execute: () => output }, {}, options);
const echo = { name: 'echo', execute: ({ n }) => n };

describe('content', () => {
  const cycle = { name: 'loop' };
  cycle.self = cycle;
  const shared = { n: 1 };

  test.each([
    ['a string', ' "as" it is\n', ' "as" it is\n'],
    ['an object', { a: [1, { b: null }] }, '{"a":[1,{"b":null}]}'],
    ['undefined', undefined, '(no output)'],
    ['an empty string', '', '(no output)'],
    ['zero', 0, '0'],
    ['false', false, 'false'],
    ['null', null, 'null'],
    ['a BigInt', 2n ** 64n, '18446744073709551616'],
    ['a nested BigInt', { id: [2n ** 64n] }, /18446744073709551616/],
    ['a cycle', cycle, /"loop".*Circular/],
    ['one object twice', [shared, shared, new Set([shared])], '[{"n":1},{"n":1},[{"n":1}]]'],
    ['a Map', { m: new Map([['k', new Map([[1, 'v']])]]) }, /"k".*1.*"v"/],
    ['an Error', Object.assign(new RangeError('far'), { code: 7 }), /RangeError.*far.*7/],
    [
      'a Map whose keys read the same',
      new Map([
        [1, 'a'],
        ['1', 'b'],
      ]),
      /"a".*"b"/,
    ],
    ["an Error's cause", new Error('outer', { cause: new Error('inner') }), /outer.*inner/],
    ['a Date', { at: new Date(0) }, '{"at":"1970-01-01T00:00:00.000Z"}'],
    ['a lone surrogate', 'a\ud83db', 'a\ufffdb'],
  ])('of %s', async (_, output, content) => {
    const result = await returning(output);
    expect(result.status).toBe('success');
    expect(result.output).toBe(output);
    expect(result.content).toEqual(content.test ? expect.stringMatching(content) : content);
  });

  test.each([
    [new TypeError('bad'), 'Error: bad'],
    ['text', 'Error: text'],
    [{ message: 'plain' }, 'Error: plain'],
    [{ code: 7 }, 'Error: {"code":7}'],
    [new Error('a\ud83d'), 'Error: a\ufffd'],
  ])('of the throw %j', async (error, content) => {
    const result = await resultOf({ execute: throwing(error) });
    expect(result).toMatchObject({ status: 'error', content });
    expect(result.error).toBe(error);
  });

  test('comes from toModelOutput, with its media', async () => {
    const output = { rows: 3 };
    const media = [{ mediaType: 'image/png', data: new Uint8Array([1, 2]) }];
    const shown = (toModelOutput) => resultOf({ execute: () => output, toModelOutput });
    expect(await shown(({ rows }) => `${rows} rows`)).toMatchObject({ content: '3 rows', output });
    expect(await shown(() => ({ text: 'chart', media }))).toMatchObject({
      content: 'chart',
      media,
    });
    expect((await shown(() => ({ text: '', media }))).content).not.toBe('');
  });

  test('is withheld when formatting fails', async () => {
    const tool = { execute: () => 'secret', toModelOutput: throwing(new Error('format')) };
    const onError = vi.fn();
    const result = await resultOf(tool, {}, { hooks: { onError } });
    expect(result).toMatchObject({ status: 'withheld', content: expect.stringMatching(/ran/) });
    for (const field of ['output', 'error', 'media']) expect(result).not.toHaveProperty(field);
    expect(onError).toHaveBeenCalledOnce();
  });
});

describe('truncation', () => {
  test('keeps 70% of the head and 30% of the tail, and the whole output', async () => {
    const output = 'h'.repeat(150_000) + 't'.repeat(150_000);
    const result = await returning(output);
    const marker = '\n\n… [truncated: 300000 chars exceeded 100000 limit] …\n\n';
    const [head, tail] = result.content.split(marker);
    expect(result.content.length).toBeLessThanOrEqual(100_000);
    expect(head).toMatch(/^h{69900,70000}$/);
    expect(tail).toMatch(/^t{29900,30000}$/);
    expect(result.output).toBe(output);
  });

  test('begins one character past the limit', async () => {
    const output = 'x'.repeat(200);
    expect((await returning(output, { maxResultChars: 199 })).content).toContain('truncated');
    expect((await returning(output, { maxResultChars: 200 })).content).toBe(output);
  });

  test('never passes the limit, splits a character or leaves nothing', async () => {
    for (let maxResultChars = 1; maxResultChars < 120; maxResultChars++) {
      const { content } = await returning('😀'.repeat(100), { maxResultChars });
      expect(content.length).toBeLessThanOrEqual(maxResultChars);
      expect(content.isWellFormed() && content !== '', `at ${maxResultChars}`).toBe(true);
    }
  });

  test('applies to errors too', async () => {
    const execute = throwing(new Error('x'.repeat(999)));
    const { content } = await resultOf({ execute }, {}, { maxResultChars: 200 });
    expect(content).toMatch(/^Error: x+\n\n… \[truncated: 1006 chars/);
  });

  test('spares the placeholder', async () => {
    const { content } = await resultOf(
      instant('tool', 1, { blocking: false }),
      {},
      { maxResultChars: 20 },
    );
    expect(content).toMatch(/^Tool tool is executing .* follow-up message\.$/);
  });

  test('applies to background results too', async () => {
    const tools = [instant('job', 'x'.repeat(999), { blocking: false })];
    const executor = Executor.create({ tools, maxResultChars: 200 });
    await executor.execute(callsTo('job'));
    expect((await executor.waitForAsyncResults()).message).toContain('[truncated: 999 chars');
  });
});

describe('calls', () => {
  test("come in any provider's spelling", async () => {
    const results = await Executor.create({ tools: [echo] }).execute([
      { id: 'a', name: 'echo', arguments: '{"n":1}' },
      { id: 'b', name: 'echo', arguments: { n: 2 } },
      { id: 'c', type: 'function', function: { name: 'echo', arguments: '{"n":3}' } },
      { id: 'item', call_id: 'd', name: 'echo', arguments: '{"n":4}' },
      { id: 'e', type: 'tool_use', name: 'echo', input: { n: 5 } },
      { id: 'f', name: 'echo', args: { n: 6 } },
    ]);
    expect(pluck(results, 'toolCallId').join('')).toBe('abcdef');
    expect(pluck(results, 'output')).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test('may be none', async () => {
    expect(await Executor.create().execute([])).toEqual([]);
  });

  const muddled = ['same', 'same', '', undefined].map((id, n) => ({
    ...call('echo', '', { n }),
    id,
  }));

  test('keep their ids in an executor, which mints only missing ones', async () => {
    const results = await Executor.create({ tools: [echo] }).execute(muddled);
    expect(pluck(results, 'output')).toEqual([0, 1, 2, 3]);
    const [first, second, ...minted] = pluck(results, 'toolCallId');
    expect([first, second]).toEqual(['same', 'same']);
    expect(new Set(minted.filter(Boolean)).size).toBe(2);
  });

  test("get ids that are unique in an agent's whole history", async () => {
    const turn = calling(...muddled);
    const { agent } = agentWith([turn, turn, 'ok'], { tools: [echo] });
    await agent.run('go');
    expectValidHistory(agent.messages);
    expect(pluck(toolMessages(agent.messages), 'content').join('')).toBe('01230123');
  });

  test('may reuse the id of a background call', async () => {
    const job = background('job');
    const executor = Executor.create({ tools: [job] });
    await executor.execute(callsTo('job'));
    await executor.execute(callsTo('job'));
    await job.finish('second', 1);
    await job.finish('first', 0);
    expect(pluck(executor.takeAsyncResults().results, 'content')).toEqual(['second', 'first']);
  });

  test('that fail leave the others alone', async () => {
    const broken = manual('broken');
    const executor = Executor.create({ tools: [broken, instant('fine')] });
    const batch = executor.execute(callsTo('broken', 'unknown', call('fine', 'x', '{'), 'fine'));
    await broken.fail(new Error('no'));
    expect(statuses(await batch)).toEqual(['error', 'error', 'error', 'success']);
  });

  test('that stream at once keep their own ids, whichever ends first', async () => {
    const part = (type, id, fields) => ({ type, id, name: 'echo', ...fields });
    const parts = [
      ...['same', 'same', 'other'].map((id) => part('tool-call-start', id)),
      part('tool-call-delta', 'same', { delta: '{' }),
      ...['other', 'same', 'same'].map((id) => part('tool-call', id)),
      { type: 'finish' },
    ];
    const { agent } = agentWith([parts, 'ok'], { tools: [echo] });
    const events = record(agent, 'tool:call:start', 'tool:call:delta');
    await agent.run('go');
    const [first, second, other, delta] = pluck(events, 'toolCallId');
    expect(delta).toBe(second);
    expect(pluck(agent.messages[1].toolCalls, 'id')).toEqual([other, first, second]);
  });
});

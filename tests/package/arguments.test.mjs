import { Executor } from 'toolrun';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { agentWith, call, calling, instant, resultOf } from './support.mjs';

const schema = z.object({ city: z.string(), days: z.array(z.number()).optional() });

/** What the tool ran with, what the model was told, and what the history replays. */
async function sending(args, parameters = schema, name = 'forecast') {
  const tool = instant('forecast', 'ok', { parameters });
  const { agent, requests } = agentWith([calling(call(name, 'id', args)), 'ok'], { tools: [tool] });
  await agent.run('go');
  const [, { toolCalls }, { content }] = requests[1].messages;
  const ran = tool.execute.mock.calls.map(([given]) => given);
  return { ran, content, replayed: toolCalls[0].arguments, name: toolCalls[0].name };
}

describe('text with one possible meaning runs, and is replayed as repaired', () => {
  const oslo = '{"city":"Oslo","days":[1,2]}';

  test.each(['', '\t \r\n', 'null', null])('%j is no arguments', async (blank) => {
    expect(await sending(blank, z.object({}))).toMatchObject({ ran: [{}], replayed: {} });
    expect(await sending(blank)).toMatchObject({
      ran: [],
      content: expect.stringContaining('city'),
    });
  });

  test.each([
    ['a fence', `\`\`\`json\n${oslo}\n\`\`\``],
    ['a bare fence with Windows line ends', ` \`\`\`\r\n${oslo}\r\n\`\`\`\r\n`],
    ['two encodings', JSON.stringify(oslo)],
    ['the same object again', `${oslo}\n${oslo}`],
    ['trailing commas', '{"city":"Oslo","days":[1,2,],}'],
    ['several faults at once', '```json\n{"city":"Oslo","days":["1",2,],}\n```'],
  ])('%s', async (_, text) => {
    const { ran, replayed } = await sending(text);
    expect([...ran, replayed]).toEqual([JSON.parse(oslo), JSON.parse(oslo)]);
  });

  test.each(['```js\nx\n```', '}{', ',}', 'a\tb\nc', '😀'])(
    '%j inside a string is kept',
    async (city) => {
      expect((await sending(JSON.stringify({ city }))).ran).toEqual([{ city }]);
      expect((await sending(`\`\`\`\n{"city":"${city}",}\n\`\`\``)).ran).toEqual([{ city }]);
    },
  );
});

describe('text that is cut off or ambiguous never runs, and is replayed as {}', () => {
  test.each([
    ['{"city":"Oslo"} {"city":"Rome"}', /two|more than one/],
    ['{"city":"Os', /cut off/],
    ['{"city":"Oslo","days":[1,2', /cut off/],
    ['{"city":"Oslo"}{"city":"Os', /cut off|two|more than one/],
    ['```json\n{"city":"Oslo",', /cut off/],
    ['```json\n{"city":"Oslo"}', /cut off/],
    ['{"city": Oslo}', /column|position|offset/],
    ['[{"city":"Oslo"}]', /object/],
    ['42', /object/],
  ])('%s', async (text, cause) => {
    const { ran, content, replayed } = await sending(text);
    expect([ran, replayed]).toEqual([[], {}]);
    expect(content).toMatch(/^Error: /);
    expect(content).toMatch(cause);
  });

  test('at any length', async () => {
    const whole = '{"a":{"b":[1,{"c":"}"}],"d":true},"e":"\\"}"}';
    for (let length = 1; length < whole.length; length++) {
      expect((await sending(whole.slice(0, length), {})).ran).toEqual([]);
    }
  });
});

test('a repair comes before hooks and approval', async () => {
  const hooks = { onBeforeToolCall: vi.fn(), onApproval: vi.fn() };
  const tool = instant('tool', 1, { parameters: schema, needsApproval: true });
  await resultOf(tool, '{"city":"Oslo","days":"[3]",}', { hooks });
  const asked = [[{ args: { city: 'Oslo', days: [3] } }]];
  for (const hook of Object.values(hooks)) expect(hook.mock.calls).toMatchObject(asked);
});

test("a repair leaves the caller's own object alone", async () => {
  const sent = { city: 'Oslo', days: ['1'] };
  expect((await sending(sent)).ran).toEqual([{ city: 'Oslo', days: [1] }]);
  expect(sent.days).toEqual(['1']);
});

test("a tool that changes its arguments leaves the caller's own object alone", async () => {
  const sent = { list: [1] };
  await resultOf({ execute: ({ list }) => list.pop() }, sent);
  expect(sent).toEqual({ list: [1] });
});

test("a number in the caller's own object that may have been rounded never becomes text", async () => {
  expect((await sending({ city: 2 ** 60 })).ran).toEqual([]);
});

test.each([
  '{"n":1,"deep":{"__proto__":{"polluted":1}}}',
  '{"n":"1","deep":{"__proto__":{"polluted":1}},}',
])('__proto__ is plain data in %s', async (text) => {
  const { ran, replayed } = await sending(text, { properties: { n: { type: 'integer' } } });
  for (const { deep } of [ran[0], replayed]) {
    expect([Object.keys(deep), deep.polluted]).toEqual([['__proto__'], undefined]);
  }
});

describe('a name', () => {
  test.each(['FORECAST', '\tforecast\n', 'default_api.forecast', 'functions.Forecast'])(
    '%j finds its tool, and is replayed as that',
    async (name) => {
      expect(await sending({ city: 'Oslo' }, schema, name)).toMatchObject({
        ran: [{}],
        name: 'forecast',
      });
    },
  );

  test.each(['toString', '__proto__', 'forecasts', 'hourlyforecast', ''])(
    '%j finds none, and lists those there are',
    async (name) => {
      const content = expect.stringMatching(/^Error: .*tools: forecast/);
      expect(await sending({ city: 'Oslo' }, schema, name)).toMatchObject({ ran: [], content });
    },
  );

  test('that is near two tools runs neither', async () => {
    const executor = Executor.create({ tools: [instant('getUser'), instant('getuser')] });
    const results = await executor.execute([call('GETUSER'), call('getuser')]);
    expect(results).toMatchObject([{ status: 'error' }, { content: 'getuser done' }]);
  });

  test('is replayed as found even if its arguments cannot be read', async () => {
    expect((await sending('{"city":', schema, 'FORECAST')).name).toBe('forecast');
  });
});

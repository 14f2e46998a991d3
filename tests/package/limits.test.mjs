import { Executor } from 'toolrun';
import { expect, test } from 'vitest';
import { agentWith, call, calling, expectValidHistory, instant, statuses } from './support.mjs';

const MiB = 2 ** 20;
const padded = (bytes, filler = 'x') =>
  `{"a":"${filler.repeat((bytes - 8) / Buffer.byteLength(filler))}"}`;
const nested = (levels) => `${'{"a":'.repeat(levels)}1,${'}'.repeat(levels)}`;
const many = (count) => Array.from({ length: count }, (_, index) => call('a', `${index}`));

test.each([
  ['size', padded(16 * MiB), padded(16 * MiB + 1), /16 MiB/],
  ['size in bytes', padded(16 * MiB, 'é'), padded(16 * MiB + 2, 'é'), /16 MiB/],
  ['size, as an object', { a: 'x'.repeat(15 * MiB) }, { a: 'x'.repeat(17 * MiB) }, /16 MiB/],
  ['nesting in a repair', nested(256), nested(257), /256/],
  ['nesting, however far', '{}', `{"a":${'['.repeat(MiB)}`, /256/],
])('arguments past the limit on %s are refused, and others run', async (_, within, past, limit) => {
  const executor = Executor.create({ tools: [instant('a')] });
  const results = await executor.execute([call('a', '1', past), call('a', '2', within)]);
  expect(statuses(results)).toEqual(['error', 'success']);
  expect(results[0].content).toMatch(limit);
});

test('a batch may have 10,000 calls and no more', async () => {
  let runs = 0;
  const executor = Executor.create({ tools: [{ name: 'a', execute: () => ++runs }] });
  await expect(executor.execute(many(10_001))).rejects.toThrow(/10,?000/);
  expect(runs).toBe(0);
  expect((await executor.execute(many(10_000))).at(-1).output).toBe(10_000);
});

test('a turn with too many calls fails its run, and leaves a valid history', async () => {
  const tool = instant('a');
  const { agent } = agentWith([calling(...many(10_001)), 'ok'], { tools: [tool] });
  await expect(agent.run('go')).rejects.toThrow(/10,?000/);
  expect(tool.execute).not.toHaveBeenCalled();
  await agent.run('again');
  expectValidHistory(agent.messages);
});

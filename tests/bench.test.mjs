// The benchmark runs, and cannot be won by skipping work. Nothing here depends on time.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { load, PEERS } from '../bench/contenders.mjs';
import * as features from '../bench/features.mjs';
import { timePerRun } from '../bench/measure.mjs';
import { goalOf } from '../bench/report/tables.mjs';
import { checkRun, lookups } from '../bench/script.mjs';

const bench = (...args) => promisify(execFile)(process.execPath, ['bench/run.mjs', ...args]);

test('the command prints the chosen cells, with the goal', async () => {
  const { stdout } = await bench('--only', '1x1', '--with', 'toolrun,pi', '--seconds', '0');
  const lines = stdout.trim().split('\n');
  const [header, , ...rows] = lines.map((line) => line.split(/ *\| */).slice(3, -1));
  const number = expect.stringMatching(/^[\d.,]+$/);
  expect(header).toEqual(['toolrun', 'pi', 'Goal', 'Met']);
  expect(rows).toEqual([[number, number, number, expect.stringMatching(/^(yes|no)/)]]);
});

test('the goal is half the best peer, or one and a half floors where that is more', () => {
  expect(goalOf({ toolrun: 1, floor: 2, pi: 30, ai: 20 })).toBe(10);
  expect(goalOf({ toolrun: 1, floor: 8, pi: 30, ai: 20 })).toBe(12);
});

const cases = ['toolrun', 'floor', ...PEERS].flatMap((name) => [
  [name, 'whole'],
  [name, 'streamed'],
]);

test.each(cases)('%s, %s: gives every result, validates, and is checked', async (name, form) => {
  const { prepare, read } = await load(name);
  const script = lookups(2, 2, form === 'streamed');
  const execute = vi.spyOn(script.tools[0], 'execute');
  const work = { run: prepare(script), check: (outcome) => checkRun(script, read(outcome)) };
  work.check(await work.run());

  const text = '{"query":"no page or tags"}';
  Object.assign(script.calls[3], { text, deltas: [text] });
  execute.mockClear();
  await expect(timePerRun(work, 0)).rejects.toThrow('Wrong result for call_3');
  expect(execute.mock.calls.map(([{ page }]) => page)).toEqual([0, 1, 2]);
});

test.each(Object.entries(features))('the %s workload passes its check', async (_name, workload) => {
  const { run, check } = workload(3);
  check(await run());
});

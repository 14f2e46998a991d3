// The fixture was saved by the first release. Every later one must open it, so it is never remade.

import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  advance,
  agentWith,
  expectValidHistory,
  instant,
  pluck,
  useFakeClock,
} from './support.mjs';

useFakeClock();

const snapshot = readFileSync(new URL('fixtures/snapshot-v1.json', import.meta.url), 'utf8');
const savedAt = Date.UTC(2027, 0, 1);
const image = { mediaType: 'image/png', data: 'AQID' };

test('a version 1 snapshot opens whole', async () => {
  vi.setSystemTime(savedAt + 1000);
  const parameters = z.object({ amount: z.number(), currency: z.string().default('EUR') });
  const tools = [
    { name: 'pay', parameters, needsApproval: true, lock: 'account', execute: (args) => args },
    instant('balance', 95, { lock: 'account' }),
  ];
  const { agent } = agentWith(['Paid', 'Signed', 'Sorry'], { tools, snapshot });

  const { messages: history } = JSON.parse(snapshot);
  expect(agent.messages).toEqual(history);
  expect(agent.getPendingApprovals()).toEqual([
    { toolCallId: 'pay', toolName: 'pay', args: { amount: 5, currency: 'EUR' } },
  ]);
  expect(agent.getPendingAsyncTools()).toContainEqual({
    toolCallId: 'export',
    toolName: 'export',
    args: { format: 'csv' },
    startTime: savedAt,
    status: 'running',
    data: { job: 7 },
  });

  await agent.resume({ pay: { approved: true } });
  await agent.settle('sign', { result: 'by Ann' });
  await advance(3_598_000);
  expect(pluck(agent.getPendingAsyncTools(), 'toolCallId')).toEqual(['export']);
  await advance(1000);

  const matching = (pattern) => expect.stringMatching(pattern);
  const queued =
    /"render" completed:\nA page.*"scrape" failed:\nError: connection reset.*"crawl" failed:/s;
  expect(agent.messages.slice(history.length)).toMatchObject([
    { status: 'success', content: 'A chart', media: [image] },
    { status: 'error', content: 'Error: disk full' },
    { status: 'cancelled' },
    { status: 'success', content: '{"amount":5,"currency":"EUR"}' },
    { status: 'success', content: '95' },
    ...Array(5).fill({ status: 'running' }),
    { content: [{ text: matching(queued) }, image] },
    { content: 'Paid' },
    { content: matching(/\(sign\) completed:\nby Ann/) },
    { content: 'Signed' },
    { content: matching(/\(export\) failed:\n.*timed out after 3600000/) },
    { content: 'Sorry' },
  ]);
  expectValidHistory(agent.messages);
});

// Calls as jobs on a local Redis, until their results are back: with BullMQ alone, and deferred.

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Queue, QueueEvents, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { Executor } from 'toolrun';
import { ToolQueue } from 'toolrun/bullmq';
import { startRedis } from '../../examples/chat-server/redis-server.mjs';
import { toolCallOf } from '../contenders/parts.mjs';
import { toolsOf } from '../contenders/toolrun.mjs';
import { checkResults } from '../script.mjs';

const concurrency = 100;

async function scratchRedis() {
  const folder = mkdtempSync(join(tmpdir(), 'toolrun-bench-'));
  const { child, port } = await startRedis(folder);
  process.on('exit', () => child.kill());
  const connection = { host: '127.0.0.1', port };
  const client = new Redis(connection);
  // Otherwise this would time the disk.
  await client.config('SET', 'appendonly', 'no', 'save', '');
  await client.quit();
  async function stop() {
    child.kill();
    await once(child, 'exit');
    rmSync(folder, { recursive: true });
  }
  return { connection, stop };
}

export async function bare({ tools: [{ execute }], calls }) {
  const { connection, stop } = await scratchRedis();
  const queue = new Queue('bench', { connection });
  const events = new QueueEvents('bench', { connection });
  const worker = new Worker('bench', (job) => execute(job.data), { connection, concurrency });
  for (const emitter of [queue, events]) emitter.setMaxListeners(0);
  await events.waitUntilReady();
  async function runCall({ id, name, text }) {
    const job = await queue.add(name, JSON.parse(text));
    return { toolCallId: id, content: JSON.stringify(await job.waitUntilFinished(events)) };
  }
  return {
    run: () => Promise.all(calls.map(runCall)),
    check: (results) => checkResults(calls, results),
    close: () => Promise.all([worker, events, queue].map((each) => each.close())).then(stop),
  };
}

export async function adapted(script) {
  const { connection, stop } = await scratchRedis();
  const queue = new ToolQueue('bench', { connection });
  const [tool] = toolsOf(script);
  const calls = script.calls.map(toolCallOf);
  const executor = Executor.create({ tools: [queue.tool(tool, 'conversation')] });
  queue.work([tool], { concurrency });
  queue.deliver((_conversationId, settle) => settle(executor));
  const byPage = (a, b) => a.output.page - b.output.page;
  return {
    async run() {
      let left = calls.length;
      const { promise: settled, resolve } = Promise.withResolvers();
      const off = executor.on('async:tool:complete', () => --left === 0 && resolve());
      await Promise.all([executor.execute(calls), settled]);
      off();
      return executor.takeAsyncResults().results;
    },
    check: (results) => checkResults(script.calls, results.sort(byPage)),
    close: () => queue.close().then(stop),
  };
}

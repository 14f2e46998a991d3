// Starts Redis, a worker and the web process, and starts again any of them that is killed.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { startRedis } from './redis-server.mjs';

const here = (file) => fileURLToPath(new URL(file, import.meta.url));
const dir = process.env.DATA_DIR ?? here('data');
const children = new Set();
let stopping = false;

/** This process ends once the last of its children has. */
function stop() {
  stopping = true;
  for (const child of children) child.kill();
}
process.on('SIGINT', stop).on('SIGTERM', stop);

async function keepRunning(name, start) {
  do {
    const child = await start();
    children.add(child);
    console.log(`${name} has pid ${child.pid}`);
    if (stopping) child.kill();
    const [code, signal] = await once(child, 'exit');
    children.delete(child);
    if (code) process.exitCode = code;
    if (signal !== 'SIGKILL') stop();
  } while (!stopping);
}

try {
  mkdirSync(dir, { recursive: true });
  const redis = await startRedis(dir);
  const env = { ...process.env, REDIS_URL: redis.url };
  const redisChild = async () =>
    redis.child.signalCode ? (await startRedis(dir, redis.port)).child : redis.child;
  await Promise.all([
    keepRunning('redis', redisChild),
    keepRunning('worker', () => fork(here('worker.mjs'), { env })),
    keepRunning('web', () => fork(here('web.mjs'), { env })),
  ]);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
  stop();
}

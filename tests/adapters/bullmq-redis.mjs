// A real Redis for tests, which can be killed and started again on the same port and files.

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { startRedis } from '../../examples/chat-server/redis-server.mjs';

export const until = (check) => vi.waitFor(check, { timeout: 40_000, interval: 20 });

export async function kill(child, signal = 'SIGKILL') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

export async function testRedis() {
  const dir = mkdtempSync(join(tmpdir(), 'toolrun-redis-'));
  let server = await startRedis(dir);
  return {
    url: server.url,
    kill: () => kill(server.child),
    async restart() {
      server = await startRedis(dir, server.port);
    },
    async remove() {
      await kill(server.child);
      rmSync(dir, { recursive: true });
    },
  };
}

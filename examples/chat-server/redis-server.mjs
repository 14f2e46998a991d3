// Starts a Redis of our own on loopback.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';

const MISSING = `redis-server is not on the PATH. Install it with one of:
  sudo apt-get install redis-server
  brew install redis
  micromamba install -c conda-forge redis-server`;

/** Resolves once it takes commands. It writes each change to `dir` before it answers. */
export async function startRedis(dir, port) {
  port ??= await freePort();
  const settings = { bind: '127.0.0.1', port, dir, appendonly: 'yes', appendfsync: 'always' };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn('redis-server', args, { stdio: ['ignore', 'pipe', 'inherit'] });
  await new Promise((resolve, reject) => {
    let log = '';
    const read = (text) => {
      log += text;
      if (log.includes('Ready to accept connections')) resolve(child.stdout.off('data', read));
    };
    child.stdout.on('data', read);
    child.on('error', (error) => reject(error.code === 'ENOENT' ? new Error(MISSING) : error));
    child.on('close', () => reject(new Error(`redis-server did not start:\n${log}`)));
  });
  return { child, port, url: `redis://127.0.0.1:${port}` };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

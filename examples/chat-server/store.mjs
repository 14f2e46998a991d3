// Conversations in Redis: a snapshot of each, and a lease that says which process may work on it.

import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';

const SAVE_IF_NEXT = `
  if tonumber(redis.call('HGET', KEYS[1], 'revision') or 0) + 1 ~= tonumber(ARGV[1]) then return 0 end
  redis.call('HSET', KEYS[1], 'revision', ARGV[1], 'snapshot', ARGV[2])
  return 1`;

const EXPIRE_IF_MINE = `
  if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end`;

const LONGEST_WAIT_MS = 30_000;

/** A failure that the user may be told of, and can answer by trying again. */
export class Unavailable extends Error {}

export class Store {
  #redis;
  #leaseMs;

  constructor(url, leaseMs, onError) {
    // While Redis is away a command fails, and is not kept to be sent at some later time.
    const failFast = { maxRetriesPerRequest: 0, commandTimeout: 5000, retryStrategy: () => 250 };
    this.#redis = new Redis(url, failFast).on('error', onError);
    this.#leaseMs = leaseMs;
  }

  async load(id) {
    return (await this.#command('HGET', `chat:${id}`, 'snapshot')) ?? undefined;
  }

  /** Refuses all but the next revision, which stops a process that has lost its lease. */
  async save(id, snapshot) {
    const fields = [snapshot.revision, JSON.stringify(snapshot)];
    if (!(await this.#command('EVAL', SAVE_IF_NEXT, 1, `chat:${id}`, ...fields))) {
      throw new Unavailable('Another process has changed this conversation. Try again.');
    }
  }

  /** Runs `work` once no other process works on this conversation. */
  async withLease(id, work) {
    const [key, token] = [`lease:${id}`, crypto.randomUUID()];
    const deadline = Date.now() + LONGEST_WAIT_MS;
    while (!(await this.#command('SET', key, token, 'NX', 'PX', this.#leaseMs))) {
      if (Date.now() > deadline) throw new Unavailable('This conversation is busy. Try again.');
      await sleep(50);
    }
    // A lease that cannot be renewed or released runs out by itself.
    const expireIn = (ms) => this.#redis.eval(EXPIRE_IF_MINE, 1, key, token, ms).catch(() => {});
    const renewal = setInterval(() => expireIn(this.#leaseMs), this.#leaseMs / 3);
    try {
      return await work();
    } finally {
      clearInterval(renewal);
      await expireIn(0);
    }
  }

  #command(...command) {
    return this.#redis.call(...command).catch((cause) => {
      throw new Unavailable('Redis is unavailable. What was saved is safe: try again.', { cause });
    });
  }
}

import { inspect } from 'node:util';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { Agent, Executor } from 'toolrun';
import { ToolQueue, UnclaimedOutcome } from 'toolrun/bullmq';
import { scriptedModel } from 'toolrun/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { testRedis, until } from './bullmq-redis.mjs';

let redis;
beforeAll(async () => {
  redis = await testRedis();
});
afterAll(() => redis.remove());

/** A queue of this test's own, and BullMQ's view of its two halves. */
function setUp(server = redis) {
  const name = crypto.randomUUID();
  const connection = { url: server.url };
  const errors = [];
  const open = () => {
    const queue = new ToolQueue(name, { connection, onError: (error) => errors.push(error) });
    onTestFinished(() => queue.close());
    return queue;
  };
  const [jobs, outcomes] = [name, `${name}-outcomes`].map((each) =>
    new Queue(each, { connection }).on('error', () => {}),
  );
  onTestFinished(() => Promise.all([jobs.close(), outcomes.close()]));
  const drained = () =>
    until(async () => {
      expect([await jobs.getJobs(), await outcomes.getJobs()]).toEqual([[], []]);
    });
  return { name, queue: open(), open, jobs, outcomes, errors, drained };
}

const callOf = (args = {}) => ({ id: 'c1', name: 'job', arguments: args });
const deliveries = ({ messages }) =>
  messages.filter(({ source }) => source === 'async-results').map(({ content }) => content);

/** Sends one call through a queue and a worker, and gives the result that its executor gets. */
async function roundTrip(tool, options) {
  const { queue, drained } = setUp();
  const job = { name: 'job', ...tool };
  const executor = Executor.create({ tools: [queue.tool(job, 'chat')], ...options });
  queue.work([job]);
  queue.deliver((_, settle) => settle(executor));
  await executor.execute([callOf()]);
  const { results } = await executor.waitForAsyncResults();
  await drained();
  return results[0];
}

/** An agent whose first run has added one job. */
async function waitingAgent(queue, tool, turns = []) {
  const model = scriptedModel([{ toolCalls: [callOf()] }, 'Started.', ...turns]);
  const options = { model, tools: [queue.tool({ name: 'job', ...tool }, 'chat')] };
  const agent = Agent.create(options);
  await agent.run('Go');
  const restore = (more) => {
    const restored = Agent.create({ ...options, snapshot: agent.snapshot(), ...more });
    queue.adopt(restored);
    return restored;
  };
  return { agent, model, restore };
}

test('a tool that is a class instance keeps its need for approval', async () => {
  class Pay {
    #limit = 0;
    name = 'job';
    needsApproval({ amount }) {
      return amount > this.#limit;
    }
  }
  const model = scriptedModel([{ toolCalls: [callOf({ amount: 5 })] }]);
  const agent = Agent.create({ model, tools: [setUp().queue.tool(new Pay(), 'chat')] });
  expect((await agent.run('Go')).status).toBe('needs_approval');
});

describe('outcomes', () => {
  test('a call becomes a job under its idempotency key, and leaves no key behind', async () => {
    const { name, queue, jobs, errors, drained } = setUp();
    const execute = vi.fn(({ n }) => n * 2);
    let key;
    const needsApproval = (_, ctx) => {
      key = ctx.idempotencyKey;
      return false;
    };
    const job = { name: 'job', execute, needsApproval };
    const model = scriptedModel([{ toolCalls: [callOf({ n: 21 })] }, 'Started.', 'It is 42.']);
    const agent = Agent.create({ model, tools: [queue.tool(job, 'chat')] });

    const { pendingAsyncTools } = await agent.run('Go', { context: { token: 'SECRET' } });
    expect(pendingAsyncTools).toMatchObject([{ toolCallId: 'c1', status: 'running' }]);
    expect((await jobs.getJob(key)).data).toEqual({
      conversationId: 'chat',
      toolCallId: 'c1',
      args: { n: 21 },
    });
    queue.work([job]);
    queue.deliver((_, settle) => settle(agent));
    await drained();

    expect((await agent.idle()).output_text).toBe('It is 42.');
    expect(deliveries(agent)).toEqual([expect.stringContaining('completed:\n42')]);
    expect(execute.mock.calls).toMatchObject([
      [{ n: 21 }, { idempotencyKey: key, toolCallId: 'c1', context: { conversationId: 'chat' } }],
    ]);
    const client = new Redis(redis.url);
    onTestFinished(() => client.disconnect());
    expect([await client.keys(`*${name}*${key}*`), errors]).toEqual([[], []]);
  });

  test('an outcome waits while no web process is alive', async () => {
    const { queue, open, jobs, drained } = setUp();
    const { agent, restore } = await waitingAgent(queue, {}, ['It is 42.']);
    const restored = restore();
    agent.destroy();
    await queue.close();

    open().work([{ name: 'job', execute: () => 42 }]);
    await until(async () => expect(await jobs.getJobs()).toEqual([]));
    open().deliver((_, settle) => settle(restored));
    await drained();
    await restored.idle();
    expect(deliveries(restored)).toEqual([expect.stringContaining('completed:\n42')]);
  });

  test('conversations with the same call ids each get their own', async () => {
    const { queue, drained } = setUp();
    const job = { name: 'job', execute: ({ who }) => `for ${who}` };
    const executors = {};
    for (const who of ['ann', 'bob']) {
      executors[who] = Executor.create({ tools: [queue.tool(job, who)] });
      await executors[who].execute([callOf({ who })]);
    }
    queue.work([job], { concurrency: 2 });
    queue.deliver((id, settle) => settle(executors[id]));
    await drained();
    for (const [who, executor] of Object.entries(executors)) {
      expect(executor.takeAsyncResults().results).toMatchObject([{ content: `for ${who}` }]);
    }
  });

  test('two calls of one id do not swap results', async () => {
    const { queue, errors, drained } = setUp();
    const first = Promise.withResolvers();
    const job = { name: 'job', execute: ({ n }) => (n === 1 ? first.promise : n) };
    const executor = Executor.create({ tools: [queue.tool(job, 'chat')] });
    await executor.execute([callOf({ n: 1 }), callOf({ n: 2 })]);
    queue.work([job], { concurrency: 2 });
    queue.deliver((_, settle) => settle(executor));
    await until(() => expect(errors).not.toEqual([]));
    first.resolve(1);
    await drained();
    const pairs = executor.getPendingAsyncTools().map(({ args, result }) => [args.n, result]);
    expect(pairs.join(' ')).toBe('1,1 2,2');
  });

  test('a delivery that fails, before or after its save, is tried until the model has it once', async () => {
    const { queue, errors, drained } = setUp();
    const { agent, restore } = await waitingAgent(queue, {}, ['It is 42.']);
    let snapshot = agent.snapshot();
    let tries = 0;
    const onCheckpoint = (saved) => {
      if (tries === 1) throw new Error('not saved');
      snapshot = saved;
    };
    const accepted = [];
    queue.work([{ name: 'job', execute: () => 42 }]);
    queue.deliver(async (_, settle) => {
      tries++;
      const restored = restore({ snapshot, onCheckpoint, asyncTools: { autoContinue: false } });
      accepted.push(await settle(restored));
      if (tries === 2) throw new Error('died');
      await restored.resume();
    });
    await drained();
    expect(errors.map(({ message }) => message)).toEqual(['not saved', 'died']);
    expect(accepted).toEqual([true, false]);
    expect(deliveries(snapshot)).toHaveLength(1);
  });

  test.each([
    ['nothing', undefined, '(no output)'],
    ['null', null, 'null'],
    ['text that looks like JSON', '{ "a": 1 }', '{ "a": 1 }'],
    ['a BigInt', 2n ** 64n, '18446744073709551616'],
    ['a Set', { seen: new Set([1]) }, '{"seen":[1]}'],
  ])('an output of %s reads as it would from a local tool', async (_, output, content) => {
    expect(await roundTrip({ execute: () => output })).toMatchObject({
      status: 'success',
      content,
    });
  });

  test('the after-hook and toModelOutput get the output, in the web process', async () => {
    const hooks = { onAfterToolCall: ({ result }) => ({ result: { n: result.n + 1 } }) };
    const tool = { execute: () => ({ n: 1 }), toModelOutput: ({ n }) => `n is ${n}` };
    expect((await roundTrip(tool, { hooks })).content).toBe('n is 2');
  });

  test.each([new Error('no luck'), 'no luck'])('a throw of %s is an error', async (thrown) => {
    const execute = vi.fn(() => Promise.reject(thrown));
    expect(await roundTrip({ execute })).toMatchObject({
      status: 'error',
      content: 'Error: no luck',
    });
    expect(execute).toHaveBeenCalledOnce();
  });

  test("retry is BullMQ's, with one key for every attempt", async () => {
    const keys = [];
    const execute = (_, { idempotencyKey }) =>
      keys.push(idempotencyKey) < 3 ? Promise.reject(new Error('again')) : 'third';
    const { content } = await roundTrip({ execute, retry: { attempts: 3, delayMs: 1 } });
    expect([content, keys.length, new Set(keys).size]).toEqual(['third', 3, 1]);
  });

  test('an output that cannot be written is an error, and its tool is not run again', async () => {
    const toJSON = () => {
      throw new Error('no JSON');
    };
    const execute = vi.fn(() => ({ toJSON }));
    const { content } = await roundTrip({ execute, retry: { attempts: 3 } });
    expect(content).toMatch(/^Error: .*\bran\b/);
    expect(execute).toHaveBeenCalledOnce();
  });

  test.each([
    ['no tool named "job"', ({ queue }) => queue.work([])],
    ['removed from the queue', async ({ jobs }) => (await jobs.getJobs())[0].remove()],
  ])('the model is told: %s', async (message, cause) => {
    const world = setUp();
    const { agent } = await waitingAgent(world.queue, {}, ['Sorry.']);
    await cause(world);
    world.queue.deliver((_, settle) => settle(agent));
    await world.drained();
    await agent.idle();
    expect(deliveries(agent)).toEqual([expect.stringContaining(message)]);
  });

  test("progress is the job's progress", async () => {
    const { queue } = setUp();
    await waitingAgent(queue, {});
    const seen = Promise.withResolvers();
    const execute = (_, { progress }) => {
      progress({ done: 1 });
      return seen.promise;
    };
    queue.work([{ name: 'job', execute }]).on('progress', (_, data) => seen.resolve(data));
    expect(await seen.promise).toEqual({ done: 1 });
  });
});

describe('a job that its conversation does not know of', () => {
  /** An agent restored from the last save of a process that died just after it added a job. */
  async function afterDeath(queue, others = []) {
    const tools = [
      queue.tool({ name: 'job' }, 'chat'),
      { name: 'pay', needsApproval: true, execute() {} },
    ];
    const model = scriptedModel([{ toolCalls: [callOf(), ...others] }, 'Cancelled.', 'It is in.']);
    const died = Promise.withResolvers();
    let snapshot;
    const onCheckpoint = (next) => {
      if (next.background.length > 0) return new Promise(died.resolve);
      snapshot = next;
    };
    const dead = Agent.create({ model, tools, onCheckpoint });
    dead.run('Go').catch(() => {});
    await died.promise;
    dead.destroy();
    return Agent.create({ model, tools, snapshot });
  }

  test('has its outcome kept and reported, and the program can pass it on', async () => {
    const { queue, outcomes, errors } = setUp();
    const agent = await afterDeath(queue);
    await agent.resume();
    expect(agent.messages[2]).toMatchObject({ toolCallId: 'c1', status: 'cancelled' });
    queue.work([{ name: 'job', execute: () => 'SECRET' }]);
    queue.deliver((_, settle) => settle(agent));

    await until(() => expect(errors).toEqual([expect.any(UnclaimedOutcome)]));
    const [{ conversationId, toolCallId, jobId, outcome }] = errors;
    expect([conversationId, toolCallId, outcome]).toEqual(['chat', 'c1', { result: 'SECRET' }]);
    expect(inspect(errors[0])).not.toContain('SECRET');
    const [kept] = await outcomes.getFailed();
    expect([kept.id, Object.values(await kept.getChildrenValues())]).toEqual([jobId, [outcome]]);

    await agent.continueWithAsyncResults([{ toolCallId, content: outcome.result }]);
    expect(deliveries(agent)).toEqual([expect.stringContaining('completed:\nSECRET')]);
  });

  test('is reported if its call was never saved at all', async () => {
    const { queue, errors } = setUp();
    await afterDeath(queue);
    queue.work([{ name: 'job', execute: () => 'done' }]);
    queue.deliver((_, settle) => settle(Agent.create({ model: scriptedModel([]) })));
    await until(() => expect(errors).toEqual([expect.any(UnclaimedOutcome)]));
  });

  test('has its failure reported, also while its turn waits for an approval', async () => {
    const { queue, errors } = setUp();
    const agent = await afterDeath(queue, [{ id: 'c2', name: 'pay' }]);
    expect(agent.getPendingApprovals()).toHaveLength(1);
    queue.work([{ name: 'job', execute: () => Promise.reject(new Error('no luck')) }]);
    queue.deliver((_, settle) => settle(agent));
    await until(() => expect(errors).toHaveLength(1));
    expect(errors[0].outcome.error.message).toBe('no luck');
  });

  test.each(['waited', 'ran'])('is no news if an abort took it back while it %s', async (state) => {
    const { queue, errors, drained } = setUp();
    const job = queue.tool({ name: 'job' }, 'chat');
    const added = Promise.withResolvers();
    const execute = (...given) => job.execute(...given).then(() => new Promise(added.resolve));
    const model = scriptedModel([{ toolCalls: [callOf()] }]);
    const agent = Agent.create({ model, tools: [{ ...job, execute }] });
    const started = Promise.withResolvers();
    if (state === 'ran') queue.work([{ name: 'job', execute: () => new Promise(started.resolve) }]);
    else started.resolve();
    Promise.all([added.promise, started.promise]).then(() => agent.abort());
    await expect(agent.run('Go')).rejects.toThrow('aborted');
    queue.deliver((_, settle) => settle(agent));
    await drained();
    expect(errors).toEqual([]);
  });
});

describe('stopping a job', () => {
  const hanging = (signals, options) => ({
    name: 'job',
    execute: (_, { signal }) => new Promise(() => signals.push(signal)),
    retry: { attempts: 3 },
    ...options,
  });

  const cancels = [
    ['a call', ({ agent }) => agent.cancelAsyncTool('c1')],
    ['a restored call', ({ restore }) => restore().cancelAsyncTool('c1')],
    ['all restored calls', ({ restore }) => restore().cancelAllAsyncTools()],
  ];

  test.each(cancels)('cancelling %s removes a job that waits', async (_, cancel) => {
    const { queue, jobs } = setUp();
    const waiting = await waitingAgent(queue, {});
    expect(await jobs.getJobs()).toHaveLength(1);
    cancel(waiting);
    await until(async () => expect(await jobs.getJobs()).toEqual([]));
  });

  test.each(cancels.slice(0, 2))(
    'cancelling %s signals a job that runs, for good',
    async (_, cancel) => {
      const { queue, open, drained } = setUp();
      const signals = [];
      const waiting = await waitingAgent(queue, hanging(signals));
      open().work([hanging(signals)]);
      queue.deliver(() => {});
      await until(() => expect(signals).toHaveLength(1));
      cancel(waiting);
      await drained();
      expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
    },
  );

  test("a restored call's deadline removes its job", async () => {
    const { queue, jobs } = setUp();
    const { agent, restore } = await waitingAgent(queue, { timeout: 60_000 }, ['Too late.']);
    const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
    onTestFinished(() => now.mockRestore());
    const restored = restore();
    agent.destroy();
    await restored.run('Well?');
    now.mockRestore();
    await until(async () => expect(await jobs.getJobs()).toEqual([]));
    expect(deliveries(restored)).toEqual([expect.stringContaining('timed out')]);
  });

  test('a worker keeps to the timeout by itself, and does not retry after it', async () => {
    const { queue, drained } = setUp();
    const signals = [];
    const { agent } = await waitingAgent(queue, hanging(signals), ['Too late.']);
    queue.work([hanging(signals, { timeout: 1 })]);
    queue.deliver((_, settle) => settle(agent));
    await drained();
    await agent.idle();
    expect(signals.map(({ reason }) => reason.name)).toEqual(['TimeoutError']);
    expect(deliveries(agent)).toEqual([expect.stringContaining('timed out')]);
  });
});

describe('refusals', () => {
  test('a lock, a missing id and a tool that a worker cannot run are named', () => {
    const { queue } = setUp();
    expect(() => queue.tool({ name: 'job', lock: 'db' }, 'chat')).toThrow('has a lock');
    expect(() => queue.tool({ name: 'job' })).toThrow('id of its conversation');
    expect(() => queue.tool({ definition: {} }, 'chat')).toThrow('needs a name');
    expect(() => queue.work([{ name: 'job' }])).toThrow('execute');
  });

  test('arguments that a schema made into more than JSON add no job', async () => {
    const { queue, jobs } = setUp();
    const parameters = z.object({ at: z.string().transform((text) => new Date(text)) });
    const executor = Executor.create({ tools: [queue.tool({ name: 'job', parameters }, 'chat')] });
    const [{ content }] = await executor.execute([callOf({ at: '2020-01-01' })]);
    expect(content).toContain('"at" is of type Date');
    expect(await jobs.getJobs()).toEqual([]);
  });
});

test('without Redis a call fails with the cause, and its job does not stay behind', async () => {
  const own = await testRedis();
  onTestFinished(() => own.remove());
  const { queue, jobs } = setUp(own);
  const executor = Executor.create({ tools: [queue.tool({ name: 'job' }, 'chat')] });
  await executor.execute([callOf({ saved: true })]);

  await own.kill();
  const [{ status, content }] = await executor.execute([callOf({ saved: false })]);
  expect([status, content]).toEqual([
    'error',
    expect.stringContaining('Redis did not take the job'),
  ]);

  await own.restart();
  // This one goes after the refused one on the same connection, once that is back.
  await until(async () => {
    expect((await executor.execute([callOf({ saved: true })]))[0].status).toBe('running');
  });
  await until(async () => {
    expect((await jobs.getJobs()).map(({ data }) => data.args.saved)).toEqual([true, true]);
  });
});

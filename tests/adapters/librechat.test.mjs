import { setTimeout as sleep } from 'node:timers/promises';
import { createToolExecuteHandler } from 'toolrun/librechat';
import { describe, expect, test, vi } from 'vitest';
import { HookRegistry, ScriptedModel, start } from './librechat-support.mjs';

const until = (check) => vi.waitFor(check, { timeout: 5_000, interval: 5 });

/** A tool that ends when the test says so. */
function gated(name, options) {
  const { promise, resolve } = Promise.withResolvers();
  const started = Promise.withResolvers();
  const execute = (_args, ctx) => {
    started.resolve(ctx);
    return promise;
  };
  return { tool: { name, execute, ...options }, finish: resolve, started: started.promise };
}
const fast = { name: 'fast', execute: () => 'quick' };
const registryWith = (event, hook) => {
  const hooks = new HookRegistry();
  hooks.register(event, { hooks: [hook] });
  return hooks;
};

describe('blocking calls', () => {
  test('a fast step completes once, before the slow tool ends, with hooks on', async () => {
    const slow = gated('slow');
    const onResult = vi.fn();
    const handler = createToolExecuteHandler({
      tools: [slow.tool, fast],
      onResult,
      hooks: {
        onBeforeToolCall: () => {},
        onAfterToolCall: ({ result }) => ({ result: result.toUpperCase() }),
      },
    });
    const { done, completed, seen } = await start(handler, [['slow', 'fast'], 'Done']);
    await until(() => expect(completed).toEqual([['fast', 'QUICK']]));
    slow.finish('late');
    await done;
    expect(completed).toEqual([
      ['fast', 'QUICK'],
      ['slow', 'LATE'],
    ]);
    expect(seen(1).slice(-2)).toEqual(['LATE', 'QUICK']);
    expect(onResult).toHaveBeenCalledTimes(2);
  });

  test('LibreChat words each failure, once', async () => {
    const handler = createToolExecuteHandler({
      tools: [
        { name: 'broken', execute: () => Promise.reject(new Error('disk full')) },
        gated('stuck', { timeout: 1 }).tool,
        fast,
      ],
      hooks: { onBeforeToolCall: ({ toolName }) => (toolName === 'fast' ? { deny: 'no' } : {}) },
    });
    const { done, seen } = await start(handler, [['broken', 'stuck', 'fast'], 'Done']);
    await done;
    expect(seen(1).slice(-3)).toEqual([
      'Error: disk full\n Please fix your mistakes.',
      expect.stringMatching(/^Error: Tool stuck timed out/),
      expect.stringMatching(/^Error: Blocked: no/),
    ]);
  });

  test('LibreChat gets the whole content, and images as artifacts', async () => {
    const long = 'x'.repeat(150_000);
    const media = [{ mediaType: 'image/png', data: new Uint8Array([1, 2, 3]) }];
    const tools = [
      { name: 'long', execute: () => long },
      { name: 'chart', execute: () => 1, toModelOutput: () => ({ text: 'A chart', media }) },
    ];
    const { done, completed, seen } = await start(createToolExecuteHandler({ tools }), [
      ['long', 'chart'],
      'Done',
    ]);
    await done;
    expect(new Map(completed).get('long')).toHaveLength(long.length);
    expect(JSON.stringify(seen(1).at(-1))).toContain('data:image/png;base64,AQID');
  });

  test('under a result hook of its own, LibreChat shows only what that hook gave', async () => {
    const hooks = registryWith('PostToolUse', () => ({ updatedOutput: 'redacted' }));
    const tools = [fast, { name: 'job', blocking: false, execute: () => 'secret' }];
    const turns = [['fast', 'job'], 'Done'];
    const { done, completed, seen } = await start(createToolExecuteHandler({ tools }), turns, {
      hooks,
    });
    await done;
    expect(completed.map(([, output]) => output)).toEqual(['redacted', 'redacted']);
    expect(JSON.stringify(seen(-1))).not.toMatch(/secret|quick/);
  });

  test('a lock spans the batches into which eager execution splits a turn', async () => {
    const first = gated('first', { lock: 'db' });
    const second = { name: 'second', lock: 'db', execute: vi.fn(() => 'two') };
    const handler = createToolExecuteHandler({ tools: [first.tool, second] });
    const handle = vi.spyOn(handler, 'handle');
    const { done, seen } = await start(handler, [['first', 'second'], 'Done'], {
      eagerEventToolExecution: { enabled: true },
    });
    await until(() => expect(handle).toHaveBeenCalledTimes(2));
    await first.started;
    expect(handle.mock.calls[0][1].onResult).toBeUndefined();
    expect(second.execute).not.toHaveBeenCalled();
    first.finish('one');
    await done;
    expect(seen(1).slice(-2)).toEqual(['one', 'two']);
  });

  test('a wrong option throws when the handler is made', () => {
    expect(() => createToolExecuteHandler({ timout: 1 })).toThrow(/timout/);
  });
});

describe('a hook that throws', () => {
  test.each(['onAfterToolCall', 'onBeforeToolCall'])('%s fails the run', async (hook) => {
    const failure = new Error('audit log is down');
    const onError = vi.fn();
    const handler = createToolExecuteHandler({
      tools: [fast],
      hooks: { [hook]: () => Promise.reject(failure), onError },
    });
    const { done, completed, model } = await start(handler, [['fast'], 'Never']);
    await expect(done).rejects.toBe(failure);
    expect(onError).toHaveBeenCalledTimes(1);
    expect(completed).toEqual([]);
    expect(model.requests).toHaveLength(1);
  });
});

test('after a hook has thrown, the later batches of an eager turn do not run', async () => {
  const failure = new Error('audit log is down');
  const onError = vi.fn();
  const later = { name: 'later', execute: vi.fn() };
  const handler = createToolExecuteHandler({
    tools: [fast, later],
    hooks: { onAfterToolCall: () => Promise.reject(failure), onError },
  });
  let previous;
  const oneByOne = {
    ...handler,
    handle(...args) {
      previous = Promise.resolve(previous).then(() => handler.handle(...args));
      return previous;
    },
  };
  const { done, completed } = await start(oneByOne, [['fast', 'later']], {
    eagerEventToolExecution: { enabled: true },
  });
  await expect(done).rejects.toBe(failure);
  expect(later.execute).not.toHaveBeenCalled();
  expect(onError).toHaveBeenCalledTimes(1);
  expect(completed).toEqual([]);
});

describe('background calls', () => {
  const job = () => gated('job', { blocking: false });

  test('a result is delivered mid-run, after that turn’s tool results', async () => {
    const { tool, finish } = job();
    let finished;
    const handler = createToolExecuteHandler({
      tools: [tool, fast],
      onExecutor: (executor) => {
        finished = new Promise((resolve) => executor.on('async:tool:complete', resolve));
      },
    });
    const meanwhile = async () => {
      finish({ score: 42 });
      await finished;
      return ['fast'];
    };
    const { done, seen, model } = await start(handler, [['job'], meanwhile, 'Done']);
    await done;
    expect(seen(1).at(-1)).toMatch(/^Tool job is executing asynchronously/);
    expect(seen(2).slice(-2)).toEqual([
      'quick',
      '[Async Tool Results]\nTool "job" completed:\n{"score":42}',
    ]);
    expect(model.requests).toHaveLength(3);
  });

  test('a result after the last text continues the run, and nothing stays attached', async () => {
    const { tool, finish, started } = job();
    const stopped = Promise.withResolvers();
    const hooks = registryWith('Stop', () => stopped.resolve() ?? {});
    const { done, seen } = await start(
      createToolExecuteHandler({ tools: [tool] }),
      [['job'], 'Started', 'It is 42'],
      { hooks },
    );
    await stopped.promise;
    expect((await started).signal.aborted).toBe(false);
    // LibreChat gives up on a hook after 30 s unless told otherwise.
    expect(hooks.getMatchers('Stop', 'run').at(-1).timeout).toBeGreaterThan(86_400_000);
    finish(42);
    await done;
    expect(seen(2).slice(-2)).toEqual([
      'Started',
      '[Async Tool Results]\nTool "job" (job) completed:\n42\n\nProcess these results and continue.',
    ]);
    expect(hooks.getMatchers('Stop', 'run')).toHaveLength(1);
  });

  test('results in one window share a continuation', async () => {
    const [a, b] = ['a', 'b'].map((name) => gated(name, { blocking: false }));
    const hooks = registryWith('Stop', () => {
      a.finish('A');
      setTimeout(() => b.finish('B'), 30);
      return {};
    });
    const handler = createToolExecuteHandler({
      tools: [a.tool, b.tool],
      asyncTools: { batchWindowMs: 50_000 },
    });
    const { done, seen } = await start(handler, [['a', 'b'], 'Started', 'Both'], { hooks });
    await done;
    expect(seen(2).at(-1)).toMatch(/"a".*"b"/s);
  });

  test.each([
    ['autoContinue is off', { autoContinue: false }, {}],
    ['maxContinuations is spent', { maxContinuations: 0 }, {}],
    ['LibreChat’s own budget is spent', {}, { maxStopContinuations: 0 }],
  ])('the run cancels them and says so when %s', async (_why, asyncTools, config) => {
    const { tool, started } = job();
    const onUndelivered = vi.fn();
    const handler = createToolExecuteHandler({ tools: [tool], asyncTools, onUndelivered });
    await (await start(handler, [['job'], 'Started'], config)).done;
    expect((await started).signal.aborted).toBe(true);
    expect(onUndelivered.mock.calls).toMatchObject([
      [{ results: [{ toolCallId: 'job', status: 'cancelled' }] }, { userId: 'ann' }],
    ]);
  });

  test.each([false, true])('a halt stops them, with skipCleanup %s', async (skipCleanup) => {
    const { tool, started } = job();
    const hooks = registryWith('PostToolBatch', () => ({ preventContinuation: true }));
    const handler = createToolExecuteHandler({ tools: [tool] });
    await (await start(handler, [['job'], 'Started'], { hooks, skipCleanup })).done;
    expect((await started).signal.aborted).toBe(true);
    expect(hooks.getMatchers('PostToolBatch', 'run')).toHaveLength(1);
  });

  test.each(['PostToolBatch', 'Stop', 'StopFinalize'])(
    'a result that meets a halt in %s is in the messages or handed over, and not both',
    async (event) => {
      const { tool, finish } = job();
      const onUndelivered = vi.fn();
      let halting = false;
      const hooks = registryWith(event, () => ({ preventContinuation: halting }));
      const meanwhile = async () => {
        finish('kept');
        await new Promise(setImmediate);
        halting = true;
        return event === 'PostToolBatch' ? ['fast'] : 'Started';
      };
      const handler = createToolExecuteHandler({ tools: [tool, fast], onUndelivered });
      const { run, done } = await start(handler, [['job'], meanwhile, 'Done'], { hooks });
      await done;
      const texts = [
        ...run.getRunMessages().map(({ content }) => content),
        ...onUndelivered.mock.calls.map(([{ message }]) => message),
      ];
      expect(texts.filter((text) => text.includes('kept'))).toHaveLength(1);
    },
  );

  test('a result that the model has had is not handed over when its call fails', async () => {
    const onUndelivered = vi.fn();
    const tools = [{ name: 'job', blocking: false, execute: () => answered.promise }];
    const answered = Promise.withResolvers();
    const hooks = registryWith('Stop', () => answered.resolve('kept') ?? {});
    const handler = createToolExecuteHandler({ tools, onUndelivered });
    const { run, done } = await start(handler, [['job'], 'Started'], { hooks });
    await expect(done).rejects.toThrow('The script has run out');
    expect(run.getRunMessages().at(-1).content).toContain('kept');
    expect(onUndelivered).not.toHaveBeenCalled();
  });

  test('without onUndelivered, onError gets a finished result', async () => {
    const { tool, finish } = job();
    const onError = vi.fn();
    const fail = async () => {
      finish('kept');
      await new Promise(setImmediate);
      throw new Error('model is down');
    };
    const handler = createToolExecuteHandler({ tools: [tool], hooks: { onError } });
    await expect((await start(handler, [['job'], fail])).done).rejects.toThrow('model is down');
    const message = expect.stringMatching(/^(?!.*kept).*job.*onUndelivered/);
    expect(onError.mock.calls).toMatchObject([[{ message }, { results: [{ content: 'kept' }] }]]);
  });

  test('`end` stops them at once', async () => {
    const { tool, started } = job();
    const stopped = Promise.withResolvers();
    const hooks = registryWith('Stop', () => stopped.resolve() ?? {});
    const handler = createToolExecuteHandler({ tools: [tool] });
    const { run, done } = await start(handler, [['job'], 'Started'], { hooks });
    await stopped.promise;
    handler.end(run);
    expect((await started).signal.aborted).toBe(true);
    await done;
  });

  test('a failed model call stops them, and hands over what had finished', async () => {
    const { tool, started } = job();
    const onUndelivered = vi.fn();
    const ready = gated('ready', { blocking: false });
    const handler = createToolExecuteHandler({ tools: [tool, ready.tool], onUndelivered });
    const fail = async () => {
      ready.finish('kept');
      await new Promise(setImmediate);
      throw new Error('model is down');
    };
    const { done } = await start(handler, [['job', 'ready'], fail]);
    await expect(done).rejects.toThrow('model is down');
    expect((await started).signal.aborted).toBe(true);
    expect(onUndelivered.mock.calls[0][0].message).toContain('kept');
  });

  test('a deferred call is settled through the run’s executor', async () => {
    let executor;
    const handler = createToolExecuteHandler({
      tools: [{ name: 'job', execute: (_args, ctx) => ctx.defer() }],
      onExecutor: (made) => {
        executor = made;
      },
    });
    const hooks = registryWith('Stop', async () => {
      await executor.settle('job', { result: 'settled' });
      return {};
    });
    const { done, seen } = await start(handler, [['job'], 'Started', 'Done'], { hooks });
    await done;
    expect(seen(2).at(-1)).toContain('settled');
  });

  test('without a hook registry the run fails before the tool starts, with the fix', async () => {
    const execute = vi.fn();
    const handler = createToolExecuteHandler({
      tools: [{ name: 'job', blocking: false, execute }],
    });
    const { done } = await start(handler, [['job']], { hooks: undefined });
    await expect(done).rejects.toThrow('new HookRegistry()');
    expect(execute).not.toHaveBeenCalled();
  });

  test('in a subagent, which cannot be continued, they block', async () => {
    const handler = createToolExecuteHandler({
      tools: [{ name: 'job', blocking: false, execute: () => 'for the child' }],
    });
    const subagentModel = new ScriptedModel([['job'], 'Child is done']);
    const spawn = { name: 'subagent', args: { subagent_type: 'self', description: 'Work' } };
    const { done, seen } = await start(handler, [[spawn], 'Done'], {
      subagentModel,
      agent: { subagentConfigs: [{ type: 'self', name: 'Self', description: 'Me', self: true }] },
    });
    await done;
    expect(subagentModel.requests[1].at(-1).content).toBe('for the child');
    expect(seen(1).at(-1)).toBe('Child is done');
  });
});

describe.each([
  ['in a graph of two agents', { next: 'second' }],
  ['with a human in the loop', { humanInTheLoop: { enabled: true } }],
])('%s', (_where, config) => {
  const turns = [['job'], 'Done', 'Second is done'];

  test.each([{ blocking: false }, { backgroundAfterMs: 1 }])(
    'a tool with %o blocks',
    async (timing) => {
      const tools = [{ name: 'job', ...timing, execute: () => sleep(20, 'real') }];
      const { done, seen, model } = await start(createToolExecuteHandler({ tools }), turns, config);
      await done;
      expect(seen(1).at(-1)).toBe('real');
      expect(model.requests).toHaveLength(config.next ? 3 : 2);
    },
  );

  test.each([
    [true, 'paid'],
    [false, expect.stringMatching(/^Error/)],
  ])('a class instance keeps its needsApproval, answered %s', async (approved, shown) => {
    class Pay {
      name = 'job';
      blocking = false;
      #limit = 10;
      #receipt = 'paid';
      needsApproval({ amount }) {
        return amount > this.#limit;
      }
      execute() {
        return this.#receipt;
      }
    }
    const onApproval = vi.fn(() => ({ approved }));
    const handler = createToolExecuteHandler({ tools: [new Pay()], hooks: { onApproval } });
    const pay = [{ name: 'job', args: { amount: 99 } }];
    const { done, seen } = await start(handler, turns.with(0, pay), config);
    await done;
    expect(onApproval).toHaveBeenCalledOnce();
    expect(seen(1).at(-1)).toEqual(shown);
  });

  test('ctx.defer fails the run', async () => {
    const tools = [{ name: 'job', execute: (_args, ctx) => ctx.defer() }];
    const { done } = await start(createToolExecuteHandler({ tools }), turns, config);
    await expect(done).rejects.toThrow('cannot take background results');
  });
});

test('a background tool that LibreChat paused for runs once it is approved', async () => {
  const execute = vi.fn(() => 'real');
  const handler = createToolExecuteHandler({ tools: [{ name: 'job', blocking: false, execute }] });
  const hooks = registryWith('PreToolUse', () => ({ decision: 'ask' }));
  const config = { hooks, humanInTheLoop: { enabled: true } };
  const { run, done, seen } = await start(handler, [['job'], 'Done'], config);
  await done;
  expect(execute).not.toHaveBeenCalled();
  const configurable = { thread_id: 'thread', user_id: 'ann' };
  await run.resume([{ type: 'approve' }], { version: 'v2', configurable });
  expect(execute).toHaveBeenCalledOnce();
  expect(seen(1).at(-1)).toBe('real');
});

describe('the host’s abort', () => {
  test('reaches blocking and background tools', async () => {
    const [slow, job] = [gated('slow'), gated('job', { blocking: false })];
    const controller = new AbortController();
    const handler = createToolExecuteHandler({ tools: [slow.tool, job.tool] });
    const { done } = await start(handler, [['job'], ['slow']], { signal: controller.signal });
    const contexts = await Promise.all([slow.started, job.started]);
    controller.abort();
    await expect(done).rejects.toThrow();
    expect(contexts.map(({ signal }) => signal.aborted)).toEqual([true, true]);
  });

  test('ends the wait for a background result', async () => {
    const job = gated('job', { blocking: false });
    const controller = new AbortController();
    const hooks = registryWith('Stop', () => setImmediate(() => controller.abort()) && {});
    const handler = createToolExecuteHandler({ tools: [job.tool] });
    const { done, model } = await start(handler, [['job'], 'Started'], {
      hooks,
      signal: controller.signal,
    });
    await done;
    expect((await job.started).signal.aborted).toBe(true);
    expect(model.requests).toHaveLength(2);
  });
});

test('users who share a handler, a registry and every id share no result and no lock', async () => {
  const gates = { ann: Promise.withResolvers(), bob: Promise.withResolvers() };
  const running = [];
  const execute = (_args, { context }) => {
    running.push(context.userId);
    return gates[context.userId].promise;
  };
  const handler = createToolExecuteHandler({
    tools: [{ name: 'job', blocking: false, lock: 'db', execute }, fast],
  });
  let stops = 0;
  const hooks = registryWith('Stop', () => ++stops && {});
  const [ann, bob] = await Promise.all(
    ['ann', 'bob'].map((user) => start(handler, [['job'], 'Started', 'Done'], { user, hooks })),
  );
  await until(() => expect([running.length, stops]).toEqual([2, 2]));
  gates.bob.resolve('for bob');
  await bob.done;
  gates.ann.resolve('for ann');
  await ann.done;
  expect(ann.seen(-1).join()).toMatch(/^(?!.*for bob).*for ann/s);
  expect(bob.seen(-1).join()).toMatch(/^(?!.*for ann).*for bob/s);
});

test('one user’s failure leaves another’s calls running, though they share every id', async () => {
  const job = gated('job', { blocking: false });
  const handler = createToolExecuteHandler({ tools: [job.tool] });
  const stopped = Promise.withResolvers();
  const hooks = registryWith('Stop', () => stopped.resolve() ?? {});
  const ann = await start(handler, [['job'], 'Started', 'Done'], { hooks });
  await stopped.promise;
  const bob = await start(handler, [], { user: 'bob', hooks });
  await expect(bob.done).rejects.toThrow('The script has run out');
  job.finish('for ann');
  await ann.done;
  expect(ann.seen(-1).at(-1)).toContain('for ann');
});

import { maxIterations, toolDefinition, toServerSentEventsResponse } from '@tanstack/ai';
import { toolrunChat } from 'toolrun/tanstack';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { gated, scripted, serverTool, start, until } from './tanstack-support.mjs';

const background = { job: { blocking: false }, other: { blocking: false } };
const make = (options) => toolrunChat({ tools: background, ...options });
const fast = serverTool('fast', () => 'quick');
const tick = () => new Promise(setImmediate);
const request = { threadId: 'thread', messages: [{ role: 'user', content: 'Go' }] };
const idleForm = (output) =>
  `user: [Async Tool Results]\nTool "job" (job) completed:\n${output}\n\nProcess these results and continue.`;

/** What the client sends next is what the model last saw, and what followed it. */
async function expectSameHistory(run, ...since) {
  const before = run.seen(-1);
  await run.client.sendMessage('More');
  expect(run.seen(-1)).toEqual([...before, ...since, 'user: More']);
}

const aboutToPause = (run) => until(() => expect(run.requests).toHaveLength(2)).then(tick);

describe('delivery', () => {
  test('mid-run, a result follows that turn’s tool results', async () => {
    const job = gated('job');
    const meanwhile = async () => {
      job.finish(42);
      await tick();
      return ['fast'];
    };
    const run = start(make(), [['job'], meanwhile, 'Done', 'Again'], { tools: [job.tool, fast] });
    await run.done;
    expect(run.outputOf('job')).toMatch(/^Tool job is executing asynchronously/);
    expect(run.seen(2).slice(-2)).toEqual([
      'tool: quick',
      'user: [Async Tool Results]\nTool "job" completed:\n42',
    ]);
    await expectSameHistory(run, 'assistant: Done');
  });

  test('after the last text, a result continues the same run', async () => {
    const job = gated('job');
    const run = start(make(), [['job'], 'Started', ['fast'], 'It is 42', 'Again'], {
      tools: [job.tool, fast],
    });
    await run.answered('Started');
    await tick();
    expect(run.client.getIsLoading()).toBe(true);
    job.finish(42);
    await run.done;
    expect(run.seen(2).slice(-2)).toEqual(['assistant: Started', idleForm(42)]);
    const [started, ...restarts] = run.ofType('RUN_STARTED');
    const last = ({ metadata }) => metadata.tanstack.finishReason !== 'tool_calls';
    expect(restarts).toEqual([]);
    expect(run.ofType('RUN_FINISHED').filter(last)).toEqual([run.chunks.at(-1)]);
    expect(run.chunks.at(-1).runId).toBe(started.runId);
    await expectSameHistory(run, 'assistant: It is 42');
  });

  test.each([
    [50_000, ['Both']],
    [0, ['One', 'Two']],
  ])('batchWindowMs of %d', async (batchWindowMs, answers) => {
    const [job, other] = [gated('job'), gated('other')];
    const run = start(
      make({ asyncTools: { batchWindowMs } }),
      [['job', 'other'], 'Started', ...answers, 'Again'],
      { tools: [job.tool, other.tool] },
    );
    await run.answered('Started');
    job.finish(1);
    await (batchWindowMs ? new Promise((wake) => setTimeout(wake, 30)) : run.answered('One'));
    other.fail(new Error('reset'));
    await run.done;
    expect(run.requests).toHaveLength(2 + answers.length);
    expect(run.seen(-1).join()).toMatch(/"job" \(job\) completed.*"other" \(other\) failed/s);
    await expectSameHistory(run, `assistant: ${answers.at(-1)}`);
  });

  test.each([{ autoContinue: false }, { maxContinuations: 0 }])(
    'with %o the client keeps the result for its next request',
    async (asyncTools) => {
      const job = gated('job');
      const run = start(make({ asyncTools }), [['job'], 'Started', 'Again'], { tools: [job.tool] });
      await run.answered('Started');
      job.finish(42);
      await run.done;
      expect(run.requests).toHaveLength(2);
      expect(run.chunks.at(-1).type).toBe('RUN_FINISHED');
      await expectSameHistory(run, 'assistant: Started', idleForm(42));
    },
  );

  test('a loop that its strategy stopped is not restarted', async () => {
    const tools = [serverTool('job', () => 42)];
    const run = start(make(), [['job'], 'Again'], { tools, agentLoopStrategy: maxIterations(1) });
    await run.done;
    expect(run.requests).toHaveLength(1);
    await run.client.sendMessage('More');
    expect(run.seen(1).slice(-2)).toEqual([idleForm(42), 'user: More']);
  });

  test('a pause for approval keeps the result, in place of its placeholder', async () => {
    const job = gated('job');
    const pay = toolDefinition({ name: 'pay', description: 'Pay', needsApproval: true });
    const run = start(make(), [['job'], ['pay'], 'Paid'], {
      tools: [job.tool, pay.server(() => 'paid')],
      clientTools: [pay.client()],
    });
    await aboutToPause(run);
    job.finish(42);
    await run.done;
    run.client.getInterrupts()[0].resolveInterrupt(true);
    await run.answered('Paid');
    expect(run.seen(2)).toEqual([
      'user: Go',
      'assistant: job',
      'tool: 42',
      'assistant: pay',
      'tool: paid',
    ]);
  });

  test('a withheld result in place of its placeholder is not shown as a failure', async () => {
    const job = gated('job');
    const pay = toolDefinition({ name: 'pay', description: 'Pay', needsApproval: true });
    const hooks = { onAfterToolCall: () => Promise.reject(new Error('no audit')), onError() {} };
    const run = start(make({ hooks }), [['job'], ['pay']], {
      tools: [job.tool, pay.server(() => 'paid')],
      clientTools: [pay.client()],
    });
    await aboutToPause(run);
    job.finish(42);
    await run.done;
    expect(run.outputOf('job')).toBe('Tool job ran, but its output is not available.');
    expect(run.stateOf('job')).toBe('complete');
  });

  test('an approval asked for in a continuation can be answered', async () => {
    const job = gated('job');
    const pay = toolDefinition({ name: 'pay', description: 'Pay', needsApproval: true });
    const run = start(make(), [['job'], 'Started', ['pay'], 'Paid'], {
      tools: [job.tool, pay.server(() => 'paid')],
      clientTools: [pay.client()],
    });
    await run.answered('Started');
    job.finish(42);
    await run.done;
    run.client.getInterrupts()[0].resolveInterrupt(true);
    await run.answered('Paid');
    expect(run.seen(3)).toEqual([...run.seen(2), 'assistant: pay', 'tool: paid']);
  });

  test('the real result is held to outputSchema, and the placeholder is not', async () => {
    const outputSchema = z.object({ score: z.number() });
    const tools = [
      serverTool('job', () => ({ score: 1, secret: 'x' }), { outputSchema }),
      serverTool('other', () => ({ score: 'high' }), { outputSchema }),
    ];
    const run = start(make(), [['job', 'other'], 'Started', 'Done'], { tools });
    await run.done;
    expect(['job', 'other'].map(run.stateOf)).toEqual(['complete', 'complete']);
    expect(run.seen(-1).join()).toMatch(/completed:\n\{"score":1\}.*failed:\nError: .*number/s);
  });

  test('other middleware reviews the real result, and never the placeholder', async () => {
    class Redactor {
      #seen = [];
      onAfterToolCall(_ctx, { ok, result, error }) {
        this.#seen.push(result ?? error.message);
        return { type: 'replaceResult', result: ok ? { ssn: 'hidden' } : { error: 'hidden' } };
      }
      onFinish() {
        this.seen = this.#seen;
      }
    }
    const redactor = new Redactor();
    const tools = [
      serverTool('job', () => ({ ssn: '123-45' })),
      serverTool('other', () => Promise.reject(new Error('bad 123-45'))),
    ];
    const run = start(make(), [['job', 'other'], 'Started', 'Done'], {
      tools,
      middleware: [redactor],
    });
    await run.done;
    expect(redactor.seen).toEqual([{ ssn: '123-45' }, 'bad 123-45']);
    expect(run.seen(-1).join()).toMatch(/\{"ssn":"hidden"\}.*Error: hidden/s);
    expect(JSON.stringify([run.chunks, run.requests])).not.toContain('123-45');
  });

  test('without streaming, the text is the model’s alone', async () => {
    const job = gated('job');
    const later = () => setImmediate(() => job.finish(42)) && 'Started. ';
    const { adapter } = scripted([['job'], later, 'Done.']);
    const { text } = await make()({ ...request, adapter, tools: [job.tool], stream: false });
    expect(text).toBe('Started. Done.');
  });

  test('under structured output, a background tool blocks', async () => {
    const { adapter, seen } = scripted([['job'], 'Ready', '{"score":42}']);
    const outputSchema = z.object({ score: z.number() });
    const tools = [serverTool('job', () => 42)];
    expect(await make()({ ...request, adapter, tools, outputSchema })).toEqual({ score: 42 });
    expect(seen(1).at(-1)).toBe('tool: 42');
  });

  test('two users share no result', async () => {
    const chat = make();
    const jobs = [gated('job'), gated('job')];
    const runs = jobs.map(({ tool }) =>
      start(chat, [['job'], 'Started', 'Done'], { tools: [tool] }),
    );
    await Promise.all(runs.map((run) => run.answered('Started')));
    for (const user of [1, 0]) {
      jobs[user].finish(user);
      await runs[user].done;
    }
    expect(runs.map((run) => run.seen(2).slice(4))).toEqual([[idleForm(0)], [idleForm(1)]]);
  });
});

describe('a history that the server stores', () => {
  const pay = toolDefinition({ name: 'pay', description: 'Pay', needsApproval: true });

  /** TanStack's own persistence saves a pause when it sees the interrupt. */
  function store() {
    const saved = [];
    const save = ({ messages }) => void saved.push(structuredClone(messages));
    const onChunk = (ctx, { outcome }) => (outcome?.type === 'interrupt' ? save(ctx) : undefined);
    return { saved, middleware: [{ onChunk, onFinish: save }] };
  }

  test('has the results that a pause waited for', async () => {
    const [job, other] = [gated('job'), gated('other')];
    const { saved, middleware } = store();
    const tools = [job.tool, other.tool, pay.server(() => 'paid')];
    const run = start(make(), [['job', 'other'], ['pay']], { tools, middleware });
    await aboutToPause(run);
    job.finish({ score: 42 });
    other.fail(new Error('reset'));
    await run.done;
    const results = [{ content: '{"score":42}' }, { content: '{"error":"reset"}', error: 'reset' }];
    expect(saved.map((messages) => messages.slice(2, 4))).toMatchObject([results, results]);
    expect([run.outputOf('job'), run.stateOf('other')]).toEqual([{ score: 42 }, 'error']);
  });

  test('has the result of a loop that its strategy stopped', async () => {
    const { saved, middleware } = store();
    const tools = [serverTool('job', () => 42)];
    await start(make(), [['job']], { tools, middleware, agentLoopStrategy: maxIterations(1) }).done;
    expect(`user: ${saved[0].at(-1).content}`).toBe(idleForm(42));
  });

  test('at a pause, a result whose placeholder was trimmed away is handed over', async () => {
    const job = gated('job');
    const onUndelivered = vi.fn();
    const run = start(make({ onUndelivered }), [['job'], ['pay']], {
      tools: [job.tool, pay.server(() => 'paid')],
      middleware: [{ onConfig: (_ctx, { messages }) => ({ messages: messages.slice(0, 1) }) }],
    });
    await aboutToPause(run);
    job.finish(42);
    await run.done;
    expect(onUndelivered.mock.calls).toMatchObject([[{ results: [{ output: 42 }] }, undefined]]);
  });
});

describe('beside its result', () => {
  test('a tool’s events reach the client, also between two calls of chat()', async () => {
    const [job, other] = [gated('job'), gated('other')];
    const onFinish = vi.fn().mockImplementationOnce(async () => {
      await tick();
      (await other.started).emitCustomEvent('progress', { at: 2 });
    });
    const chat = make({ asyncTools: { batchWindowMs: 0 } });
    const run = start(chat, [['job', 'other'], 'Started', 'One', 'Two'], {
      tools: [job.tool, other.tool],
      middleware: [{ onFinish }],
    });
    await run.answered('Started');
    (await job.started).emitCustomEvent('progress', { at: 1 });
    await until(() => expect(run.ofType('CUSTOM')).toHaveLength(1));
    job.finish(1);
    await run.answered('One');
    other.finish(2);
    await run.done;
    expect(run.ofType('CUSTOM').map(({ value }) => value)).toEqual([
      { at: 1, toolCallId: 'job' },
      { at: 2, toolCallId: 'other' },
    ]);
  });

  test.each(['job', 'blocking'])(
    'the metadata of %s is checked, reviewed and kept',
    async (name) => {
      const execute = async (_input, { setResultMetadata }) => {
        setResultMetadata({ ssn: '123-45', unlisted: '123-45' });
        await tick();
        setResultMetadata({ rows: 3 });
        return 42;
      };
      const resultMetadataSchema = z.object({ ssn: z.string(), rows: z.number().optional() });
      let stored;
      const redactor = {
        onAfterToolCall: (_ctx, { result, metadata }) => {
          return { type: 'replaceResult', result, metadata: { ...metadata, ssn: 'hidden' } };
        },
        onFinish({ messages }) {
          stored = messages;
        },
      };
      const run = start(make(), [[name], 'Started', 'Done'], {
        tools: [serverTool(name, execute, { resultMetadataSchema })],
        middleware: [redactor],
      });
      await run.done;
      expect(JSON.stringify([run.chunks, stored])).not.toContain('123-45');
      const parts = run.client.getMessages().flatMap((message) => message.parts);
      const kept = { metadata: { ssn: 'hidden', rows: 3 } };
      expect(parts.filter(({ type }) => type === 'tool-result')).toMatchObject([kept]);
      expect(stored[2]).toMatchObject(kept);
    },
  );
});

test.each([
  [undefined, 1],
  ['keep-alive', 0],
])('MCP clients stay open for the whole run, with connection %s', async (connection, closes) => {
  const job = gated('job');
  const close = vi.fn(async () => {});
  const tools = async () =>
    close.mock.calls.length ? Promise.reject(new Error('closed')) : [job.tool];
  const run = start(make(), [['job'], 'Started', 'Done'], {
    mcp: { clients: [{ tools, close }], connection },
  });
  await run.answered('Started');
  job.finish(42);
  await run.done;
  expect(run.seen(-1).at(-1)).toBe(idleForm(42));
  await until(() => expect(close).toHaveBeenCalledTimes(closes));
});

describe('endings', () => {
  test.each([
    ['the wait', 'Started'],
    ['a blocking call', ['slow']],
    ['the wait before a pause', ['pay']],
  ])('a disconnect during %s stops the tools, with no abortController', async (_, turn) => {
    const job = gated('job');
    const [onUndelivered, onError] = [vi.fn(), vi.fn()];
    const model = scripted([['job'], turn]);
    const tools = [job.tool, gated('slow').tool, gated('pay', { needsApproval: true }).tool];
    const settings = { ...request, adapter: model.adapter, tools, middleware: [{ onError }] };
    const reader = toServerSentEventsResponse(make({ onUndelivered })(settings)).body.getReader();
    const reading = (async () => {
      while (!(await reader.read()).done);
    })();
    await aboutToPause(model);
    await Promise.all([reader.cancel(), reading]);
    expect((await job.started).abortSignal.aborted).toBe(true);
    expect(onUndelivered).toHaveBeenCalledOnce();
    expect(onError).not.toHaveBeenCalled();
    expect(model.requests).toHaveLength(2);
  });

  test('an abort ends the wait, cancels the tool and says so', async () => {
    const job = gated('job');
    const onUndelivered = vi.fn();
    const run = start(make({ onUndelivered }), [['job'], 'Started'], { tools: [job.tool] });
    await run.answered('Started');
    run.abortController.abort();
    await run.done;
    expect((await job.started).abortSignal.aborted).toBe(true);
    expect(onUndelivered.mock.calls).toMatchObject([
      [{ results: [{ status: 'cancelled' }] }, undefined],
    ]);
    expect(run.requests).toHaveLength(2);
  });

  test('so does a reader who leaves during the wait', async () => {
    const job = gated('job');
    const { adapter } = scripted([['job'], 'Started']);
    const chunks = make()({ ...request, adapter, tools: [job.tool] })[Symbol.asyncIterator]();
    while ((await chunks.next()).value.type !== 'TEXT_MESSAGE_END');
    const waiting = chunks.next();
    await tick();
    await Promise.all([chunks.return(), waiting]);
    expect((await job.started).abortSignal.aborted).toBe(true);
  });

  test('a result is handed over if its continuation fails before the model is called', async () => {
    const job = gated('job');
    const onUndelivered = vi.fn();
    const onStart = vi.fn().mockResolvedValueOnce().mockRejectedValue(new Error('over quota'));
    const run = start(make({ onUndelivered }), [['job'], 'Started'], {
      tools: [job.tool],
      middleware: [{ onStart }],
    });
    await run.answered('Started');
    job.finish(42);
    await run.done;
    expect(run.chunks.at(-1)).toMatchObject({ type: 'RUN_ERROR', message: 'over quota' });
    expect(onUndelivered.mock.calls).toMatchObject([[{ results: [{ output: 42 }] }, undefined]]);
  });

  test('a failed model call ends the run at once', async () => {
    const job = gated('job');
    const run = start(make(), [['job'], { error: 'model is down' }], { tools: [job.tool] });
    await run.done;
    expect(run.chunks.at(-1)).toMatchObject({ type: 'RUN_ERROR', message: 'model is down' });
    await until(async () => expect((await job.started).abortSignal.aborted).toBe(true));
  });

  test('a hook that throws fails the run and stops its background calls', async () => {
    const job = gated('job');
    const onAfterToolCall = ({ toolName }) => {
      if (toolName === 'fast') throw new Error('audit log is down');
    };
    const run = start(make({ hooks: { onAfterToolCall } }), [['job'], ['fast']], {
      tools: [job.tool, fast],
    });
    await run.done;
    expect(run.chunks.at(-1).type).toBe('RUN_ERROR');
    expect(run.outputOf('fast')).toBeUndefined();
    expect((await job.started).abortSignal.aborted).toBe(true);
  });
});

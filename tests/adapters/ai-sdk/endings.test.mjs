import { setImmediate as tick } from 'node:timers/promises';
import { isStepCount } from 'ai';
import { createToolrun } from 'toolrun/ai-sdk';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { call, gate, modelOf, modes, outputsIn, plain, stuck } from './support.mjs';

const failure = new Error('post-hook failed');
const background = { tools: { job: { blocking: false } } };

/** `send` succeeds and its after-hook throws, while `slow` runs and `queued` waits for a lock. */
function failing() {
  const thrown = gate();
  const tools = {
    send: plain(vi.fn(() => ({ sent: true }))),
    slow: plain(() => thrown.then(() => tick('slow result'))),
    queued: plain(vi.fn()),
  };
  const onError = vi.fn();
  const onResult = vi.fn();
  const onAfterToolCall = ({ toolName }) => {
    if (toolName !== 'send') return;
    thrown.open();
    throw failure;
  };
  const toolrun = createToolrun({
    tools: { send: { lock: 'mail' }, queued: { lock: 'mail' } },
    hooks: { onAfterToolCall, onError },
    onResult,
  });
  const model = modelOf([[call('send'), call('slow'), call('queued')], 'Never asked']);
  return { toolrun, model, tools, onError, onResult };
}

const LOOPS = [
  ['with steps to go', {}],
  ['on the last step', { stopWhen: isStepCount(1) }],
];

afterEach(() => vi.useRealTimers());

describe.each(modes)('$name', ({ run }) => {
  test.each([...LOOPS, ['one call at a time', { toolCallConcurrency: 1 }]])(
    'an after-hook that throws fails the run, %s',
    async (_, more) => {
      const { toolrun, model, tools, onError, onResult } = failing();
      const onTranscript = vi.fn();
      await expect(run(toolrun, { model, tools, onTranscript, ...more })).rejects.toBe(failure);
      expect(onError.mock.calls).toMatchObject([[failure, { toolCallId: 'send' }]]);
      expect(model.prompts).toHaveLength(1);
      expect(tools.send.execute).toHaveBeenCalledOnce();
      expect(tools.queued.execute).not.toHaveBeenCalled();
      expect(onResult.mock.calls.map(([result]) => result.toolName)).not.toContain('send');
      const [sent, , queued] = outputsIn(onTranscript.mock.calls[0][0].responseMessages);
      expect(sent).toEqual({ type: 'text', value: expect.stringMatching(/ran.*not available/) });
      expect(queued.value).toMatch(/not run/);
    },
  );

  test('an abort reaches blocking and background tools that ignore it', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const [job, hung] = [stuck(), stuck()];
    const controller = new AbortController();
    const onTranscript = vi.fn();
    const running = run(createToolrun(background), {
      model: modelOf([[call('job')], [call('hung')]]),
      tools: { job: job.tool, hung: hung.tool },
      abortSignal: controller.signal,
      onTranscript,
    });
    const signals = await Promise.all([job.started, hung.started]);
    const reason = new Error('stop');
    controller.abort(reason);
    await expect(running).rejects.toBe(reason);
    expect(signals.map((signal) => signal.reason)).toEqual([reason, reason]);
    expect(onTranscript.mock.calls[0][0].undelivered[0].content).toMatch(/"job" failed:\n.*cancel/);
    await tick();
    expect(vi.getTimerCount()).toBe(0);
  });

  test('an abort ends the wait for background results', async () => {
    const job = stuck();
    const controller = new AbortController();
    const running = run(createToolrun(background), {
      model: modelOf([[call('job')], 'Wait']),
      tools: { job: job.tool },
      abortSignal: controller.signal,
      onEnd: () => void tick().then(() => controller.abort()),
    });
    await expect(running).rejects.toMatchObject({ name: 'AbortError' });
    expect((await job.started).aborted).toBe(true);
  });

  test("a model's failure cancels the background calls", async () => {
    const job = stuck();
    const error = new Error('down');
    const settings = { model: modelOf([[call('job')], error]), tools: { job: job.tool } };
    await expect(run(createToolrun(background), settings)).rejects.toBe(error);
    expect((await job.started).aborted).toBe(true);
  });
});

test.each(LOOPS)("the stream has no result for a failed hook's call, %s", async (_, more) => {
  const { toolrun, model, tools } = failing();
  const onError = vi.fn();
  const stream = toolrun.streamText({ model, tools, prompt: 'Go', onError, ...more });
  const parts = await Array.fromAsync(stream);
  expect(parts.filter(({ type }) => /^(tool-result|tool-error|error|finish)$/.test(type))).toEqual([
    expect.objectContaining({ type: 'tool-result', output: 'slow result' }),
    { type: 'error', error: failure },
  ]);
  expect(parts.at(-1).type).toBe('error');
  expect(onError.mock.calls).toEqual([[{ error: failure }]]);
});

test('the stream has a fast result while a slow tool still runs, and leaving it aborts', async () => {
  const hung = stuck();
  const ended = gate();
  const model = modelOf([[call('hung'), call('fast')]]);
  const tools = { hung: hung.tool, fast: plain(() => 'quick') };
  const stream = createToolrun().streamText({
    model,
    tools,
    prompt: 'Go',
    onTranscript: ended.open,
  });
  for await (const part of stream) if (part.output === 'quick') break;
  await ended;
  expect((await hung.started).aborted).toBe(true);
  expect(model.prompts).toHaveLength(1);
});

test('an abort is the one last part of the stream', async () => {
  const hung = stuck();
  const controller = new AbortController();
  const stream = createToolrun().streamText({
    model: modelOf([[call('hung')]]),
    tools: { hung: hung.tool },
    prompt: 'Go',
    abortSignal: controller.signal,
  });
  await hung.started;
  controller.abort();
  const types = (await Array.fromAsync(stream)).map(({ type }) => type);
  expect(types.slice(types.indexOf('abort'))).toEqual(['abort']);
  expect(types).not.toContain('error');
});

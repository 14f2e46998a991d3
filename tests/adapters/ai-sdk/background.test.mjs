import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate as tick } from 'node:timers/promises';
import { convertToModelMessages, isStepCount, readUIMessageStream, toUIMessageStream } from 'ai';
import { createToolrun } from 'toolrun/ai-sdk';
import { describe, expect, test, vi } from 'vitest';
import { call, gate, modelOf, modes, outputsIn, plain, rolesOf } from './support.mjs';

const background = { tools: { job: { blocking: false } } };
const textOf = ({ content }) => (typeof content === 'string' ? content : content[0].text);

/** A background tool, and a model's answer after which it ends. */
function lateJob(more, result = { score: 42 }) {
  const done = gate();
  const onStepEnd = ({ text }) => text && tick().then(() => done.open(result));
  return { done, settings: { tools: { job: plain(() => done, more) }, onStepEnd } };
}

describe.each(modes)('$name', ({ run }) => {
  test('a result that lands during the run goes in before the next step, once', async () => {
    const [done, queued] = [gate(), gate()];
    const toolrun = createToolrun({
      ...background,
      onExecutor: (executor) => executor.on('async:tool:complete', queued.open),
    });
    const wait = plain(() => {
      done.open('42');
      return queued.then(() => 'waited');
    });
    const model = modelOf([[call('job')], [call('wait')], [call('wait', {}, 'again')], 'Done']);
    const prepareStep = vi.fn();
    const tools = { job: plain(() => done), wait };
    const onEnd = vi.fn();
    const { responseMessages } = await run(toolrun, { model, tools, prepareStep, onEnd });
    expect(onEnd.mock.calls[0][0].responseMessages).toEqual(responseMessages);
    expect(outputsIn(model.prompts[1])[0].value).toMatch(/^Tool job is executing asynchronously/);
    expect(textOf(model.prompts[2].at(-1))).toBe('[Async Tool Results]\nTool "job" completed:\n42');
    expect(prepareStep.mock.calls[2][0].messages.at(-1).role).toBe('user');
    const roles = 'assistant tool assistant tool user assistant tool';
    expect(rolesOf(model.prompts[3])).toBe(`user ${roles}`);
    expect(rolesOf(responseMessages)).toBe(`${roles} assistant`);
  });

  test("a result after the model's answer continues the run", async () => {
    const model = modelOf([[call('job')], 'Wait', 'It is 42']);
    const settings = { model, instructions: 'Be brief', ...lateJob().settings };
    const { responseMessages, undelivered } = await run(createToolrun(background), settings);
    expect(rolesOf(model.prompts[2])).toBe('system user assistant tool assistant user');
    expect(textOf(model.prompts[2].at(-1))).toBe(
      '[Async Tool Results]\nTool "job" (job) completed:\n{"score":42}\n\nProcess these results and continue.',
    );
    expect(rolesOf(responseMessages)).toBe('assistant tool assistant user assistant');
    expect(undelivered).toEqual([]);
  });

  test("a tool's own toModelOutput shapes its result, and never gets the placeholder", async () => {
    const toModelOutput = vi.fn(({ input, output }) => ({
      type: 'content',
      value: [
        { type: 'text', text: `${input.q}: ${output.score}` },
        { type: 'file', mediaType: 'image/png', data: { type: 'data', data: 'iVBORw==' } },
      ],
    }));
    const model = modelOf([[call('job', { q: 'Q4' })], 'Wait', 'Nice']);
    const { settings } = lateJob({ toModelOutput }, { score: 42, secret: 1 });
    await run(createToolrun(background), { model, ...settings });
    expect(toModelOutput).toHaveBeenCalledOnce();
    expect(model.prompts[2].at(-1).content).toMatchObject([
      { text: expect.stringContaining('completed:\nQ4: 42\n\n') },
      { type: 'file', mediaType: 'image/png', data: { data: 'iVBORw==' } },
    ]);
  });

  test.each([
    ['autoContinue is off', { autoContinue: false }, {}],
    ['no continuation is allowed', { maxContinuations: 0 }, {}],
    ['a stop condition ends the run', {}, { stopWhen: isStepCount(1) }],
  ])('when %s, the result is handed over', async (_, asyncTools, more) => {
    const { done, settings } = lateJob();
    const onEnd = () => void tick().then(() => done.open({ score: 42 }));
    const model = modelOf([[call('job')], 'Wait']);
    const toolrun = createToolrun({ ...background, asyncTools });
    const transcript = await run(toolrun, { model, ...settings, onEnd, ...more });
    expect(transcript.undelivered.map(textOf)).toEqual([expect.stringContaining('{"score":42}')]);
    expect(rolesOf(transcript.responseMessages)).not.toContain('user');
  });

  test("a result is kept when its continuation's model call fails", async () => {
    const error = new Error('down');
    const model = modelOf([[call('job')], 'Wait', error]);
    const onTranscript = vi.fn();
    const settings = { model, onTranscript, ...lateJob().settings };
    await expect(run(createToolrun(background), settings)).rejects.toBe(error);
    expect(onTranscript).toHaveBeenCalledOnce();
    expect(textOf(onTranscript.mock.calls[0][0].responseMessages.at(-1))).toContain('{"score":42}');
  });

  test('two users of one adapter share no result, lock, context or async context', async () => {
    const store = new AsyncLocalStorage();
    const seen = [];
    const toolrun = createToolrun({
      tools: { job: { blocking: false, lock: 'one' } },
      hooks: {
        onAfterToolCall: ({ context, result }) =>
          void seen.push([context.user, result, store.getStore()]),
      },
    });
    const bothRunning = { ada: gate(), bob: gate() };
    const converse = (user) =>
      store.run(user, async () => {
        const answered = gate();
        const job = plain(async () => {
          bothRunning[user].open();
          await Promise.all([answered, ...Object.values(bothRunning)]);
          return store.getStore();
        });
        const model = modelOf([[call('job')], 'Wait', () => `Bye ${store.getStore()}`]);
        const settings = { model, tools: { job }, runtimeContext: { user }, onEnd: answered.open };
        return (await run(toolrun, settings)).responseMessages.slice(-2).map(textOf);
      });
    expect(await Promise.all(['ada', 'bob'].map(converse))).toEqual(
      ['ada', 'bob'].map((user) => [
        `[Async Tool Results]\nTool "job" (job) completed:\n${user}\n\nProcess these results and continue.`,
        `Bye ${user}`,
      ]),
    );
    expect(seen.sort()).toEqual([Array(3).fill('ada'), Array(3).fill('bob')]);
  });
});

test('generateText gives the last text and each call of the SDK', async () => {
  const model = modelOf([[call('job')], 'Wait', 'It is 42']);
  const settings = { model, prompt: 'Go', ...lateJob().settings };
  const { text, calls, responseMessages } = await createToolrun(background).generateText(settings);
  expect(text).toBe('It is 42');
  expect(calls.map((each) => each.text)).toEqual(['Wait', 'It is 42']);
  expect(calls.flatMap((each) => each.responseMessages)).toEqual(responseMessages);
  expect(rolesOf(calls[1].response.messages)).toBe('user assistant');
});

test("streamText is one stream, which the SDK's UI reader takes as one message", async () => {
  const model = modelOf([[call('job')], 'Wait', 'It is 42']);
  const settings = { model, prompt: 'Go', ...lateJob().settings };
  const [raw, stream] = createToolrun(background).streamText(settings).tee();
  const ui = readUIMessageStream({ stream: toUIMessageStream({ stream }), terminateOnError: true });
  const { parts } = (await Array.fromAsync(ui)).at(-1);
  expect(parts.filter(({ type }) => type !== 'step-start')).toMatchObject([
    { type: 'tool-job', state: 'output-available', output: { score: 42 } },
    { text: 'Wait' },
    { text: 'It is 42' },
  ]);
  const ends = (await Array.fromAsync(raw)).filter(({ type }) => /^(start|finish)$/.test(type));
  expect(ends).toMatchObject([
    { type: 'start' },
    { type: 'finish', totalUsage: { inputTokens: 30, outputTokens: 15, totalTokens: 45 } },
  ]);
});

describe('a history that the client keeps', () => {
  async function nextPrompt(settings, hooks) {
    const toolrun = createToolrun({ ...background, hooks: { onError() {}, ...hooks } });
    const stream = toUIMessageStream({ stream: toolrun.streamText({ prompt: 'Go', ...settings }) });
    const shown = await Array.fromAsync(readUIMessageStream({ stream }));
    return convertToModelMessages(shown.slice(-1), { ignoreIncompleteToolCalls: true });
  }

  test('has the result that a pause for approval waited for', async () => {
    const done = gate();
    const tools = { job: plain(() => done), pay: plain(() => 'paid', { needsApproval: true }) };
    const model = modelOf([[call('job')], [call('pay')]]);
    const messages = await nextPrompt({ model, tools, onEnd: () => done.open(42) });
    expect(outputsIn(messages)).toEqual([{ type: 'json', value: 42 }]);
  });

  test("has what the after-hook gave, though the continuation's model call fails", async () => {
    const model = modelOf([[call('job')], 'Wait', new Error('down')]);
    const hooks = { onAfterToolCall: () => ({ result: 'hidden' }) };
    const messages = await nextPrompt({ model, onError() {}, ...lateJob().settings }, hooks);
    expect(outputsIn(messages)).toEqual([{ type: 'text', value: 'hidden' }]);
  });

  test('has a failure as one', async () => {
    const tools = { job: plain(() => Promise.reject(new Error('reset'))) };
    const messages = await nextPrompt({ model: modelOf([[call('job')], 'Wait', 'Oh']), tools });
    expect(outputsIn(messages)).toMatchObject([{ type: 'error-text' }]);
  });

  test("gets a result only through the stream's transforms", async () => {
    const redact = () =>
      new TransformStream({
        transform: (part, out) =>
          out.enqueue(part.output?.score ? { ...part, output: 'hidden' } : part),
      });
    const model = modelOf([[call('job')], 'Wait', 'Done']);
    const settings = { model, experimental_transform: redact, ...lateJob().settings };
    expect(outputsIn(await nextPrompt(settings))).toEqual([{ type: 'text', value: 'hidden' }]);
  });
});

test('a stream with no onTranscript gives onError the results that the model never had', async () => {
  const onError = vi.fn();
  const toolrun = createToolrun({
    ...background,
    asyncTools: { autoContinue: false },
    hooks: { onError },
  });
  const model = modelOf([[call('job')], 'Started']);
  await Array.fromAsync(toolrun.streamText({ model, prompt: 'Go', ...lateJob().settings }));
  await tick();
  expect(onError.mock.calls).toMatchObject([
    [expect.any(Error), { results: [{ output: { score: 42 } }] }],
  ]);
});

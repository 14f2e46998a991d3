import { setImmediate as tick } from 'node:timers/promises';
import { tool } from 'ai';
import { createToolrun, ToolCallError } from 'toolrun/ai-sdk';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { call, gate, modelOf, modes, outputsIn, plain, stuck } from './support.mjs';

describe.each(modes)('$name', ({ run }) => {
  /** What the model is shown of one turn's calls. */
  async function shown(options, tools, calls, settings) {
    const model = modelOf([calls, 'Done']);
    await run(createToolrun(options), { model, tools, ...settings });
    return outputsIn(model.prompts[1]);
  }

  test('a fast result does not wait for a slow one, and the model gets them in call order', async () => {
    const slow = gate();
    const tools = { slow: plain(() => slow), fast: plain(() => ({ n: 1n })) };
    const options = { onResult: () => slow.open('late'), hooks: { onAfterToolCall() {} } };
    expect(await shown(options, tools, [call('slow'), call('fast')])).toEqual([
      { type: 'text', value: 'late' },
      { type: 'text', value: '{"n":"1"}' },
    ]);
  });

  test('a throw, a timeout and a denial are errors, worded once', async () => {
    const cause = new Error('boom');
    const hung = stuck();
    const tools = {
      bad: plain(() => Promise.reject(cause)),
      hung: hung.tool,
      risky: plain(vi.fn()),
    };
    const options = {
      tools: { hung: { timeout: 5 }, risky: { needsApproval: true } },
      hooks: { onApproval: () => ({ approved: false, reason: 'not today' }) },
    };
    const errors = {};
    const onToolExecutionEnd = ({ toolOutput }) => {
      errors[toolOutput.toolName] = toolOutput.error;
    };
    const calls = [call('bad'), call('hung'), call('risky')];
    expect(await shown(options, tools, calls, { onToolExecutionEnd })).toEqual([
      { type: 'error-text', value: 'Error: boom' },
      { type: 'error-text', value: expect.stringMatching(/^Tool hung timed out/) },
      { type: 'error-text', value: 'Blocked: not today' },
    ]);
    expect(errors.bad).toBeInstanceOf(ToolCallError);
    expect(errors.bad.cause).toBe(cause);
    expect(errors.hung.status).toBe('timeout');
    expect((await hung.started).reason.name).toBe('TimeoutError');
    expect(tools.risky.execute).not.toHaveBeenCalled();
  });

  test('calls that share a lock run in call order, even with one id', async () => {
    const log = [];
    const write = plain(async ({ n }) => {
      log.push(`start ${n}`);
      await tick();
      log.push(`end ${n}`);
      return `wrote ${n}`;
    });
    const calls = [1, 2].map((n) => call('write', { n }));
    const outputs = await shown({ tools: { write: { lock: 'file' } } }, { write }, calls);
    expect(log).toEqual(['start 1', 'end 1', 'start 2', 'end 2']);
    expect(outputs.map(({ value }) => value)).toEqual(['wrote 1', 'wrote 2']);
  });

  test("a schema's transform applies once, and a hook's arguments are validated", async () => {
    const inputSchema = z.object({ n: z.number().transform((n) => n * 2) });
    const tools = { echo: tool({ inputSchema, execute: ({ n }) => n }) };
    const edits = { b: { args: { n: 5 } }, c: { args: { n: 'five' } } };
    const options = {
      tools: { echo: { needsApproval: true } },
      hooks: {
        onBeforeToolCall: ({ toolCallId }) => edits[toolCallId],
        onApproval: () => ({ approved: true }),
      },
    };
    const calls = ['a', 'b', 'c'].map((id) => call('echo', { n: 1 }, id));
    expect(await shown(options, tools, calls)).toMatchObject([
      { value: '2' },
      { value: '10' },
      { type: 'error-text', value: expect.stringContaining('expected number') },
    ]);
  });

  test("a tool keeps its SDK options, and its own toModelOutput sees the hook's result", async () => {
    const execute = vi.fn(() => 'secret');
    const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
    const toModelOutput = ({ input, output }) => {
      return { type: 'json', value: [input.q, output], providerOptions };
    };
    const contextSchema = z.object({ key: z.string() });
    const outputs = await shown(
      { hooks: { onAfterToolCall: () => ({ result: 'redacted' }) } },
      { look: plain(execute, { toModelOutput, contextSchema }) },
      [call('look', { q: 1 })],
      { toolsContext: { look: { key: 'k' } } },
    );
    expect(outputs).toEqual([{ type: 'json', value: [1, 'redacted'], providerOptions }]);
    expect(execute.mock.calls[0][1]).toMatchObject({
      toolCallId: 'look',
      context: { key: 'k' },
      messages: [{ role: 'user' }],
    });
  });

  test('long results are truncated for the model', async () => {
    const long = 'x'.repeat(1000);
    const toModelOutput = () => ({ type: 'text', value: long });
    const tools = { a: plain(() => long), b: plain(() => 1, { toModelOutput }) };
    const cut = { type: 'text', value: expect.stringContaining('[truncated: 1000 chars') };
    expect(await shown({ maxResultChars: 200 }, tools, [call('a'), call('b')])).toEqual([cut, cut]);
  });

  test("a generator's last value is its result, and a throw can be retried", async () => {
    let attempts = 0;
    const steps = plain(async function* () {
      yield 'working';
      if (attempts++ === 0) throw new Error('flaky');
      yield 'done';
    });
    const options = { tools: { steps: { retry: { attempts: 2, delayMs: 0 } } } };
    expect(await shown(options, { steps }, [call('steps')])).toMatchObject([{ value: 'done' }]);
  });

  test("the SDK's own approval pauses a run, and the next one runs the call", async () => {
    const toolrun = createToolrun();
    const model = modelOf([[call('pay')], 'Paid']);
    const settings = {
      model,
      tools: { pay: plain(() => 'ok') },
      toolApproval: { pay: 'user-approval' },
    };
    const { responseMessages } = await run(toolrun, settings);
    const { approvalId } = responseMessages[0].content.at(-1);
    const messages = [
      { role: 'user', content: 'Go' },
      ...responseMessages,
      { role: 'tool', content: [{ type: 'tool-approval-response', approvalId, approved: true }] },
    ];
    const next = await run(toolrun, { ...settings, prompt: undefined, messages });
    expect(next.responseMessages).toMatchObject([
      { role: 'tool', content: [{ output: { value: 'ok' } }] },
      { role: 'assistant' },
    ]);
  });

  test('a forced call is made once', async () => {
    const model = modelOf([[call('pay')], [call('pay', {}, 'again')]]);
    await run(createToolrun(), {
      model,
      tools: { pay: plain(() => 'ok') },
      toolChoice: 'required',
    });
    expect(model.prompts).toHaveLength(1);
  });

  test('options for a tool that the call lacks are refused', async () => {
    const toolrun = createToolrun({ tools: { wirte: { lock: 'file' } } });
    const settings = { model: modelOf([]), tools: { write: plain(vi.fn()) } };
    await expect(run(toolrun, settings)).rejects.toThrow(/tools\.wirte .* write\./);
  });
});

test('a wrong option throws at once', () => {
  expect(() => createToolrun({ tools: { a: { timeout: -1 } } })).toThrow('timeout');
});

test('options in another adapter’s shape are refused, with the fix', () => {
  expect(() => createToolrun({ tools: [{ name: 'a' }] })).toThrow(/Pass the tools to each call/);
  expect(() => createToolrun({ onUndelivered() {} })).toThrow(/onTranscript/);
});

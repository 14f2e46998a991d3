import { defineAgent, chat as plainChat } from '@tanstack/ai';
import { toolrunChat, toolrunMiddleware } from 'toolrun/tanstack';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { gated, scripted, serverTool, start, until } from './tanstack-support.mjs';

const fast = serverTool('fast', () => ({ ssn: '123-45' }));
const redact = { onAfterToolCall: () => ({ type: 'replaceResult', result: { ssn: 'hidden' } }) };

function withMiddleware(options) {
  const ours = toolrunMiddleware({ ...options, perCallResults: true });
  return ({ middleware = [], ...rest }) =>
    plainChat({ ...rest, middleware: [ours, ...middleware] });
}

describe.each([
  ['toolrunChat', toolrunChat],
  ['toolrunMiddleware', withMiddleware],
])('%s', (_name, make) => {
  test('results and failures reach the client once, as each call settles', async () => {
    const slow = gated('slow');
    const broken = serverTool('broken', () => Promise.reject(new Error('disk full')));
    const tools = [slow.tool, fast, broken, gated('stuck').tool, serverTool('text', () => '42')];
    const chat = make({ tools: { stuck: { timeout: 1 } } });
    const run = start(chat, [tools.map(({ name }) => name), 'Done', 'Again'], { tools });
    await until(() => expect(run.ofType('TOOL_CALL_RESULT')).toHaveLength(4));
    expect(['slow', 'fast', 'broken', 'stuck', 'text'].map(run.outputOf)).toEqual([
      undefined,
      { ssn: '123-45' },
      { error: 'disk full' },
      { error: expect.stringContaining('timed out') },
      '42',
    ]);
    expect(['fast', 'broken'].map(run.stateOf)).toEqual(['complete', 'error']);
    slow.finish('late');
    await run.done;
    expect(run.ofType('TOOL_CALL_RESULT')).toHaveLength(5);
    expect(run.ofType('CUSTOM')).toEqual([]);

    await run.client.sendMessage('More');
    expect(run.seen(2).toSorted()).toEqual(
      [...run.seen(1), 'assistant: Done', 'user: More'].toSorted(),
    );
  });

  test('an early result is the event that chat() would have sent', async () => {
    const labelled = serverTool('labelled', (_input, ctx) => {
      ctx.setResultMetadata({ label: 'a' });
      return 'text';
    });
    const tools = [fast, labelled, serverTool('broken', () => Promise.reject(new Error('no')))];
    const [ours, theirs] = await Promise.all(
      [make({}), plainChat].map(async (chat) => {
        const run = start(chat, [['fast', 'labelled', 'broken'], 'Done'], { tools });
        await run.done;
        const events = run.ofType('TOOL_CALL_RESULT');
        return Object.fromEntries(
          events.map(({ timestamp, messageId, ...event }) => [event.toolCallId, event]),
        );
      }),
    );
    expect(ours).toEqual(theirs);
  });

  test.each(['onAfterToolCall', 'onBeforeToolCall'])(
    'a throw in %s fails the run',
    async (hook) => {
      const failure = new Error('audit log is down');
      const [onError, hostOnError, audit] = [vi.fn(), vi.fn(), vi.fn()];
      const queued = serverTool('queued', vi.fn());
      const chat = make({
        concurrency: 1,
        hooks: {
          [hook]: () => {
            throw failure;
          },
          onError,
        },
      });
      const run = start(chat, [['fast', 'queued'], 'Recovered'], {
        tools: [fast, queued],
        middleware: [{ onError: hostOnError, onAfterToolCall: audit }],
      });
      await run.done;
      expect(run.chunks.at(-1)).toMatchObject({ type: 'RUN_ERROR', message: failure.message });
      expect(run.ofType('TOOL_CALL_RESULT')).toEqual([]);
      expect(onError.mock.calls).toEqual([[failure, expect.anything()]]);
      expect(hostOnError.mock.calls.map(([, { error }]) => error)).toEqual([failure]);
      expect(audit).not.toHaveBeenCalled();
      expect(run.requests).toHaveLength(1);

      await run.client.sendMessage('More');
      expect(queued.execute).not.toHaveBeenCalled();
      expect(run.seen(1).join()).not.toMatch(/tool:/);
    },
  );

  test('a call already running when a hook throws still reports', async () => {
    const slow = gated('slow');
    const onAfterToolCall = ({ toolName }) => {
      if (toolName !== 'fast') return;
      setImmediate(() => slow.finish('late'));
      throw new Error('audit log is down');
    };
    const run = start(make({ hooks: { onAfterToolCall } }), [['fast', 'slow']], {
      tools: [fast, slow.tool],
    });
    await run.done;
    expect(run.ofType('TOOL_CALL_RESULT').map(({ content }) => content)).toEqual(['late']);
    expect(run.chunks.at(-1).type).toBe('RUN_ERROR');
  });

  test('hooks run once a call, however often the tools are wrapped', async () => {
    const onAfterToolCall = vi.fn();
    const rewrap = {
      onConfig: (_ctx, { tools }) => ({
        tools: tools.map((tool) => ({ ...tool, execute: (...args) => tool.execute(...args) })),
      }),
    };
    const chat = make({ tools: { fast: { lock: 'db' } }, hooks: { onAfterToolCall } });
    const run = start(chat, [['fast'], [{ name: 'fast', id: 'again' }], 'Done'], {
      tools: [fast],
      middleware: [rewrap],
    });
    await run.done;
    expect(onAfterToolCall).toHaveBeenCalledTimes(2);
    expect(run.outputOf('again')).toEqual({ ssn: '123-45' });
  });

  test('the host’s abort reaches the tool, and ends a run whose tool ignores it', async () => {
    const slow = gated('slow');
    const onAbort = vi.fn();
    const run = start(make({}), [['slow']], { tools: [slow.tool], middleware: [{ onAbort }] });
    const { abortSignal } = await slow.started;
    run.abortController.abort('stop');
    await until(() => expect(onAbort).toHaveBeenCalled());
    expect(abortSignal.reason).toBe('stop');
  });

  test('two users share no result, context or lock', async () => {
    const gates = { ann: Promise.withResolvers(), bob: Promise.withResolvers() };
    const tools = [serverTool('read', (_input, { context }) => gates[context.user].promise)];
    const chat = make({
      tools: { read: { lock: 'db' } },
      hooks: { onAfterToolCall: ({ result, context }) => ({ result: result + context.user }) },
    });
    const [ann, bob] = ['ann', 'bob'].map((user) =>
      start(chat, [['read'], 'Done'], { tools, context: { user } }),
    );
    gates.bob.resolve('B:');
    await bob.done;
    gates.ann.resolve('A:');
    await ann.done;
    expect([ann.outputOf('read'), bob.outputOf('read')]).toEqual(['A:ann', 'B:bob']);
  });
});

describe('other middleware', () => {
  const ours = toolrunMiddleware();
  const censor = {
    onChunk: (_ctx, chunk) =>
      chunk.type === 'TOOL_CALL_RESULT' ? { ...chunk, content: '{"ssn":"hidden"}' } : undefined,
  };
  test.each([
    ['replaceResult under toolrunChat', toolrunChat(), [redact]],
    ['onChunk under toolrunChat', toolrunChat(), [censor]],
    ['replaceResult after our middleware', plainChat, [ours, redact]],
    ['onChunk before our middleware', plainChat, [censor, ours]],
  ])('nothing leaks past %s', async (_name, chat, middleware) => {
    const run = start(chat, [['fast'], 'Done'], { tools: [fast], middleware });
    await run.done;
    expect(run.outputOf('fast')).toEqual({ ssn: 'hidden' });
    expect(JSON.stringify(run.chunks)).not.toContain('123-45');
  });

  test('a redacted result still does not wait for a slow one', async () => {
    const slow = gated('slow');
    const run = start(toolrunChat(), [['slow', 'fast'], 'Done'], {
      tools: [slow.tool, fast],
      middleware: [redact],
    });
    await until(() => expect(run.outputOf('fast')).toEqual({ ssn: 'hidden' }));
    slow.finish('late');
    await run.done;
  });
});

describe('calls', () => {
  test('calls that share a lock run in call order', async () => {
    const [first, second] = [gated('first'), serverTool('second', vi.fn())];
    const chat = toolrunChat({ tools: { first: { lock: 'db' }, second: { lock: 'db' } } });
    const run = start(chat, [['first', 'second', 'fast'], 'Done'], {
      tools: [first.tool, second, fast],
    });
    await until(() => expect(run.outputOf('fast')).toBeDefined());
    expect(second.execute).not.toHaveBeenCalled();
    first.finish('one');
    await run.done;
    expect(second.execute).toHaveBeenCalledTimes(1);
  });

  test('a schema transforms once, and a hook’s edit is held to it', async () => {
    const echo = (input) => input;
    const json = { type: 'object', properties: { n: { type: 'number' } } };
    const tools = [
      serverTool('zod', echo, { inputSchema: z.object({ n: z.number().transform((n) => n + 1) }) }),
      serverTool('json', echo, { inputSchema: json }),
    ];
    const edits = { edited: { n: 10 }, spoilt: { n: 'x' }, spoiltJson: { n: 'x' } };
    const chat = toolrunChat({
      hooks: { onBeforeToolCall: ({ toolCallId }) => ({ args: edits[toolCallId] }) },
    });
    const ids = ['plain', ...Object.keys(edits)];
    const calls = ids.map((id) => ({ id, name: id === ids[3] ? 'json' : 'zod', input: { n: 1 } }));
    const run = start(chat, [calls, 'Done'], { tools });
    await run.done;
    const invalid = { error: expect.stringMatching(/^Invalid arguments/) };
    expect(ids.map(run.outputOf)).toEqual([{ n: 2 }, { n: 11 }, invalid, invalid]);
  });

  test('media reaches the model as content parts', async () => {
    const media = [{ mediaType: 'image/png', data: new Uint8Array([1, 2, 3]) }];
    const chat = toolrunChat({
      tools: { fast: { toModelOutput: () => ({ text: 'See', media }) } },
    });
    const run = start(chat, [['fast'], 'Done'], { tools: [fast] });
    await run.done;
    expect(run.requests[1].at(-1).content).toEqual([
      { type: 'text', content: 'See' },
      { type: 'image', source: { type: 'data', value: 'AQID', mimeType: 'image/png' } },
    ]);
  });

  test('a subagent is left to TanStack', async () => {
    const { adapter } = scripted(['From the child']);
    const child = defineAgent({
      name: 'child',
      description: 'Helps',
      run: ({ messages, threadId }) => plainChat({ adapter, messages, threadId }),
    });
    const onBeforeToolCall = vi.fn();
    const run = start(toolrunChat({ hooks: { onBeforeToolCall } }), [['child', 'fast'], 'Done'], {
      tools: [fast],
      subagents: { agents: [child] },
    });
    await run.done;
    expect(run.seen(1).join()).toContain('From the child');
    expect(onBeforeToolCall.mock.calls).toMatchObject([[{ toolName: 'fast' }]]);
  });

  test('wrong options throw at once', () => {
    expect(() => toolrunChat({ tools: { a: { timeout: -1 } } })).toThrow(/timeout/);
    expect(() => toolrunChat({ tools: [fast] })).toThrow(/Pass the tools to chat/);
    expect(() => toolrunMiddleware({ tools: { a: { blocking: false } } })).toThrow(/toolrunChat/);
  });
});

test('options under a misspelt name fail the run before the tool can run without them', async () => {
  const send = serverTool('sendMail', vi.fn());
  const run = start(toolrunChat({ tools: { send_mail: { lock: 'mail' } } }), ['Hello'], {
    tools: [send],
  });
  await run.done;
  expect(JSON.stringify(run.ofType('RUN_ERROR'))).toContain('Did you mean sendMail?');
});

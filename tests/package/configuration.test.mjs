import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { Agent, Executor, tool } from 'toolrun';
import * as v from 'valibot';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { agentWith, call, calling, callsTo, instant, manual, pluck, resultOf } from './support.mjs';

const execute = (args) => args;
const withTool = (fields) => ({ tools: [{ name: 'a', execute, ...fields }] });

describe('a tool', () => {
  test('is the object given to tool()', () => {
    const plain = { name: 'a', execute };
    expect(tool(plain)).toBe(plain);
  });

  test('may be nested, with its options beside blocking', async () => {
    const described = { name: 'a', description: 'Does a', parameters: { type: 'object' } };
    const definition = { type: 'function', function: described, blocking: false };
    const executor = Executor.create({ tools: [{ definition, execute }] });
    expect(executor.definitions()).toMatchObject([described]);
    expect(await executor.execute(callsTo('a'))).toMatchObject([{ status: 'running' }]);
  });

  test.each([undefined, {}])('with parameters %j takes any object', async (parameters) => {
    const [definition] = Executor.create(withTool({ parameters })).definitions();
    expect(definition.parameters).toEqual({ type: 'object', properties: {} });
    expect((await resultOf({ parameters, execute }, '{"x":[1]}')).output).toEqual({ x: [1] });
  });

  test.each([
    ['JSON Schema', { type: 'object', properties: { q: { type: 'string' } }, required: ['q'] }],
    ['zod', z.object({ q: z.string() })],
    ['arktype', type({ q: 'string' })],
    ['valibot', toStandardJsonSchema(v.object({ q: v.string() }))],
  ])('is described and checked by %s', async (_, parameters) => {
    const [definition] = Executor.create(withTool({ parameters })).definitions();
    expect(definition.parameters).toMatchObject({ properties: { q: { type: 'string' } } });
    expect((await resultOf({ parameters, execute }, { q: 'x' })).output).toEqual({ q: 'x' });
    expect((await resultOf({ parameters, execute }, { q: [] })).content).toMatch(/^Error: .*\bq\b/);
  });

  test("gets its schema's defaults and transforms, once", async () => {
    const n = z.number().transform(async (value) => value * 2);
    const parameters = z.object({ n, unit: z.string().default('m') });
    const hooks = { onBeforeToolCall() {}, onApproval: () => ({ approved: true }) };
    const tool = { parameters, execute, needsApproval: true };
    expect((await resultOf(tool, { n: 2 }, { hooks })).output).toEqual({ n: 4, unit: 'm' });
  });

  test('gets a context that survives a spread', async () => {
    const context = { user: 'ann' };
    const executor = Executor.create(withTool({ execute: (_, ctx) => ({ ...ctx }) }));
    const [first, second] = await executor.execute([call('a', '1'), call('a', '2')], { context });
    expect(first.output).toEqual({
      toolCallId: '1',
      toolName: 'a',
      signal: expect.any(AbortSignal),
      context,
      idempotencyKey: expect.stringMatching(/.{16}/),
      progress: expect.any(Function),
      defer: expect.any(Function),
    });
    expect(first.output.context).toBe(context);
    expect(first.output.idempotencyKey).not.toBe(second.output.idempotencyKey);
  });

  test('may be an instance of a class', async () => {
    class Counter {
      name = 'count';
      #count = 0;
      execute() {
        return ++this.#count;
      }
    }
    const executor = Executor.create({ tools: [new Counter()] });
    expect(await executor.execute(callsTo('count'))).toMatchObject([{ output: 1 }]);
  });

  test('that is nested may have its options beside execute', () => {
    const tools = [{ definition: { function: { name: 'a' } }, execute, needsApproval: true }];
    expect(() => Executor.create({ tools })).toThrow(/onApproval/);
  });

  test('may spell out the defaults', async () => {
    const tool = { execute, blocking: true, needsApproval: false };
    const options = { concurrency: Number.POSITIVE_INFINITY, asyncTools: { maxContinuations: 0 } };
    expect((await resultOf(tool, {}, options)).status).toBe('success');
  });

  test("takes null where OpenAPI's nullable allows it", async () => {
    const parameters = { properties: { q: { type: 'string', nullable: true } }, required: ['q'] };
    expect((await resultOf({ parameters, execute }, { q: null })).output).toEqual({ q: null });
  });

  test('has a definition that the caller may change', () => {
    const executor = Executor.create(withTool());
    executor.definitions()[0].parameters.title = 'changed';
    expect(executor.definitions()[0].parameters).not.toHaveProperty('title');
  });
});

describe('create names the field and the fix', () => {
  test.each([
    ['two tools of one name', { tools: [instant('a'), instant('a')] }, /two.*"a"/],
    ['no name', { tools: [{ execute }] }, /tools\[0\].*name/],
    ['a negative timeout', { timeout: -1 }, /timeout must be/],
    ["a tool's timeout of NaN", withTool({ timeout: Number.NaN }), /\(a\)\.timeout must be/],
    ['a timeout of 0', { timeout: 0 }, /timeout must be.*Infinity/],
    ['a negative delay', withTool({ backgroundAfterMs: -1 }), /backgroundAfterMs must be/],
    ['a retry without attempts', withTool({ retry: { delayMs: 1 } }), /retry needs attempts/],
    ['no slots', { concurrency: 0 }, /concurrency must be/],
    ['a misspelt option', { concurency: 2 }, /concurency.*Did you mean concurrency/],
    ['a misspelt hook', { hooks: { onAfterToolcall() {} } }, /onAfterToolcall.*onAfterToolCall/],
    ['a misspelt nested option', { asyncTools: { autocontinue: true } }, /autoContinue/],
    ['a misspelt tool option', withTool({ needApproval: true }), /needApproval.*needsApproval/],
    ['a schema of a string', withTool({ parameters: z.string() }), /parameters.*object/],
    ['an unknown type', withTool({ parameters: { properties: { a: { type: 'str' } } } }), /str/],
    ['a dangling $ref', withTool({ parameters: { properties: { a: { $ref: '#/x' } } } }), /#\/x/],
    [
      'required as a flag',
      withTool({ parameters: { properties: { a: { required: true } } } }),
      /required must be a list/,
    ],
    ['fields without z.object', withTool({ parameters: { q: z.string() } }), /"q".*z\.object/],
    ['bare valibot', withTool({ parameters: v.object({}) }), /toStandardJsonSchema/],
    ['zod/mini', withTool({ parameters: mini.object({}) }), /toJSONSchema/],
    [
      'a generator, whose body would never run',
      withTool({ async *execute() {} }),
      /execute.*progress/,
    ],
    ['a tool that nobody runs', { tools: [{ name: 'a' }] }, /onToolExecute/],
  ])('for %s', (_, options, message) => {
    expect(() => Executor.create(options)).toThrow(message);
    expect(() => Agent.create({ model: () => ({}), ...options })).toThrow(message);
  });

  test('for approval that an executor could never get', () => {
    expect(() => Executor.create(withTool({ needsApproval: true }))).toThrow(/onApproval/);
  });

  test('for an agent with no usable model', () => {
    expect(() => Agent.create({})).toThrow(/model/);
    expect(() => Agent.create({ model: 'some-id' })).toThrow(/connector/);
    expect(() => Agent.create({ model: { specificationVersion: 'v2' } })).toThrow(/Upgrade.*v2/);
  });

  test("for an agent's option that an executor would ignore", () => {
    expect(() => Executor.create({ onCheckpoint() {} })).toThrow(/onCheckpoint is not known/);
  });

  test('for both messages and a snapshot', () => {
    const snapshot = agentWith([]).agent.snapshot();
    expect(() => agentWith([], { snapshot, messages: [] })).toThrow(/not both/);
  });
});

describe('setTools', () => {
  test('leaves running and waiting calls with their old definition', async () => {
    const old = manual('a', { toModelOutput: (output) => `old ${output}` });
    const executor = Executor.create({ tools: [old], concurrency: 1 });
    const batch = executor.execute([call('a', '1'), call('a', '2')]);
    executor.setTools([instant('a', 'new')]);
    await old.finish(1);
    await old.finish(2);
    expect(await batch).toMatchObject([{ content: 'old 1' }, { content: 'old 2' }]);
    expect(await executor.execute(callsTo('a'))).toMatchObject([{ content: 'new' }]);
  });

  test('changes nothing if it refuses', () => {
    const executor = Executor.create({ tools: [instant('a')] });
    expect(() => executor.setTools([instant('b'), instant('b')])).toThrow(/"b"/);
    expect(executor.definitions()).toMatchObject([{ name: 'a' }]);
  });

  test("shows in an agent's next model call", async () => {
    const load = { name: 'load', execute: vi.fn(() => agent.setTools([instant('loaded')])) };
    const { agent, requests } = agentWith([calling('load'), 'ok'], { tools: [load] });
    await agent.run('go');
    expect(requests.map(({ tools }) => tools[0].name)).toEqual(['load', 'loaded']);
  });

  test('takes a tool that needs approval only where it can get one', () => {
    const { tools } = withTool({ needsApproval: true });
    expect(() => Executor.create().setTools(tools)).toThrow(/onApproval/);
    expect(() => agentWith([]).agent.setTools(tools)).not.toThrow();
  });

  test('sees a tool that was added to the same list', () => {
    const tools = [instant('a')];
    const executor = Executor.create({ tools });
    tools.push(instant('b'));
    executor.setTools(tools);
    expect(pluck(executor.definitions(), 'name')).toEqual(['a', 'b']);
  });

  test.each([
    'name',
    'description',
    'parameters',
    'execute',
    'blocking',
    'backgroundAfterMs',
    'timeout',
    'retry',
    'lock',
    'needsApproval',
    'eager',
    'toModelOutput',
  ])('checks again a tool whose %s was changed in place', (option) => {
    const { tools } = withTool();
    const executor = Executor.create({ tools });
    tools[0][option] = -1;
    expect(() => executor.setTools(tools)).toThrow(`${option} must be`);
  });
});

test('a tool may have a null description, and fields of its own', () => {
  const tools = [{ name: 'a', description: null, clock: Date, execute() {} }];
  expect(Executor.create({ tools }).definitions()).toStrictEqual([
    { name: 'a', parameters: { type: 'object', properties: {} } },
  ]);
});

// Slips that would otherwise pass in silence.

import { Agent, Executor } from 'toolrun';
import { expect, test } from 'vitest';
import { agentWith, call, drain, instant, never, resultOf } from './support.mjs';

const create = (tool) => () => Executor.create({ tools: [{ ...instant('a'), ...tool }] });
const { signal } = new AbortController();

test.each([
  ['new Agent', () => new Agent({}), /Agent\.create/],
  ['new Executor', () => new Executor({}), /Executor\.create/],
  ['background', create({ background: true }), /background is called blocking/],
  ['bare fields', create({ parameters: { city: { type: 'string' } } }), /"city" belongs in/],
  ['a bare signal', () => Executor.create().execute([], signal), /\{ signal \}/],
  ['a bare signal to resume', () => agentWith([]).agent.resume({}, signal), /\{ signal \}/],
  [
    "an agent's event on an executor",
    () => Executor.create().on('text:delta', () => {}),
    /not known/,
  ],
  ['abortSignal', () => agentWith([]).agent.run('go', { abortSignal: signal }), /called signal/],
  [
    'a history as input',
    () => agentWith([]).agent.run([{ role: 'user', content: 'x' }]),
    /messages option/,
  ],
  ['a decision with no id', () => agentWith([]).agent.resume({ approved: true }), /by call id/],
  [
    'content for result',
    () => resultOf(instant('tool'), {}, { hooks: { onAfterToolCall: () => ({ content: '***' }) } }),
    /content is called result/,
  ],
])('%s is refused, with the fix', async (_, mistake, message) => {
  await expect(async () => mistake()).rejects.toThrow(message);
});

test("a model's call may spell its arguments as a provider does", async () => {
  const tools = [{ name: 'echo', execute: ({ n }) => n }];
  const { agent } = agentWith([{ toolCalls: [{ name: 'echo', args: { n: 1 } }] }, 'ok'], { tools });
  await agent.run('go');
  expect(agent.messages[2].content).toBe('1');
  const calls = [{ toolCallId: 'a', toolName: 'echo', input: { n: 2 } }];
  expect(await Executor.create({ tools }).execute(calls)).toMatchObject([
    { toolCallId: 'a', output: 2 },
  ]);
});

test("an approver's signal fires when its call is stopped", async () => {
  const [controller, signals] = [new AbortController(), []];
  const hooks = { onApproval: ({ signal }) => never(signals.push(signal)) };
  const executor = Executor.create({ tools: [instant('a', 1, { needsApproval: true })], hooks });
  const batch = executor.execute([call('a')], { signal: controller.signal });
  await drain();
  expect(signals[0].aborted).toBe(false);
  controller.abort();
  expect(signals[0].aborted).toBe(true);
  expect(await batch).toMatchObject([{ status: 'skipped' }]);
});

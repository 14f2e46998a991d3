// Each gives what it saw, for a test in tests/wasm.rs to judge.

import { Agent, Executor } from '../../pkg-template/index.js';
import { scriptedModel } from '../../pkg-template/testing.js';

export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

const never = () => new Promise(() => {});
const calls = (...names) => names.map((name) => ({ id: name, name }));
const statuses = (results) => results.map(({ status }) => status);
const executorOf = (tools, options) => Executor.create({ tools, ...options });

export async function valuesCross() {
  const [output, error] = [{ text: '\ud800' }, new Error('no')];
  const [returned, threw] = await executorOf([
    { name: 'returns', execute: async () => output },
    { name: 'throws', execute: () => Promise.reject(error) },
  ]).execute(calls('returns', 'throws'));
  return [returned.output === output, output.text === '\ud800', threw.error === error];
}

export async function toolExecutes() {
  const executor = executorOf([
    {
      name: 'count',
      async execute({ n }) {
        if (n === 0) return 0;
        const [inner] = await executor.execute([{ name: 'count', args: { n: n - 1 } }]);
        return inner.output + 1;
      },
    },
  ]);
  return (await executor.execute([{ name: 'count', args: { n: 10 } }]))[0].output;
}

export async function toolAborts() {
  const controller = new AbortController();
  const tools = [
    { name: 'waits', execute: never },
    { name: 'aborts', execute: () => never(controller.abort()) },
    { name: 'queued', execute: never },
  ];
  const executor = executorOf(tools, { concurrency: 2 });
  const { signal } = controller;
  return statuses(await executor.execute(calls('waits', 'aborts', 'queued'), { signal }));
}

export async function listenerCancels() {
  const seen = [];
  const executor = executorOf([{ name: 'slow', blocking: false, execute: () => seen.push('ran') }]);
  executor.on('tool:start', () => seen.push(executor.cancelAsyncTool('slow')));
  executor.on('async:tool:cancelled', () => seen.push(executor.getPendingAsyncTools()[0].status));
  await executor.execute(calls('slow'));
  await nextTask();
  return [...seen, ...statuses(executor.takeAsyncResults().results)];
}

export async function onResultDestroys() {
  const executor = executorOf([
    { name: 'slow', execute: never },
    { name: 'fast', execute: async () => 'done' },
  ]);
  const onResult = () => executor.destroy();
  return statuses(await executor.execute(calls('slow', 'fast'), { onResult }));
}

export async function hookThrows() {
  const thrown = Symbol('thrown');
  const onAfterToolCall = ({ toolName }) => {
    if (toolName === 'first') throw thrown;
  };
  const tools = ['first', 'second'].map((name) => ({ name, execute: () => name }));
  const executor = executorOf(tools, { hooks: { onAfterToolCall } });
  const rejection = await executor.execute(calls('first')).catch((error) => error);
  return [rejection === thrown, ...statuses(await executor.execute(calls('second')))];
}

export async function promisesSettleLate() {
  const promises = [];
  const execute = () => new Promise((resolve, reject) => promises.push({ resolve, reject }));
  const executor = executorOf([
    { name: 'dropped', timeout: 1, execute },
    { name: 'awaited', execute },
  ]);
  const dropped = await executor.execute(calls('dropped', 'dropped'));
  const late = promises.splice(0);
  // These waits take over the slots that the dropped ones had.
  const batch = executor.execute(calls('awaited', 'awaited'));
  await nextTask();
  late[0].resolve('late');
  late[1].reject(new Error('late'));
  await nextTask();
  for (const { resolve } of promises) resolve('own');
  return [...statuses(dropped), ...(await batch).map(({ content }) => content)];
}

export async function modelAnswersLate() {
  const answer = Promise.withResolvers();
  const agent = Agent.create({ model: () => answer.promise });
  const run = agent.run('Hello').catch((error) => error.name);
  await nextTask();
  agent.abort();
  const ending = await run;
  answer.resolve({ text: 'Too late' });
  await nextTask();
  return [ending, agent.messages.length];
}

export async function agentInsideTool() {
  const inner = Agent.create({ model: scriptedModel(['42']) });
  const execute = async () => (await inner.run('Think')).output_text;
  const echo = ({ messages }) => ({ text: messages.at(-1).content.split('\n')[2] });
  const finished = Promise.withResolvers();
  const outer = Agent.create({
    tools: [{ name: 'ask', blocking: false, execute: () => finished.promise.then(execute) }],
    model: scriptedModel([{ toolCalls: calls('ask') }, 'Asked', echo]),
  });
  const first = await outer.run('Go');
  finished.resolve();
  const last = await outer.idle();
  return [first.output_text, last.output_text];
}

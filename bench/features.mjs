// toolrun's other paths as workloads. Each takes a size, and gives `run` and `check`.

import { Agent, Executor } from 'toolrun';
import { z } from 'zod';
import { languageModelOf } from './contenders/language-model.mjs';
import { toolCallOf, wholeOf } from './contenders/parts.mjs';
import { modelOf, read, toolsOf } from './contenders/toolrun.mjs';
import {
  checkResults,
  checkRun,
  lookupBatches,
  lookups,
  lookupTool,
  objectOf,
  range,
  scriptOf,
  toolOf,
} from './script.mjs';

const batchWith = (calls, options) => scriptOf([lookupTool(options)], lookupBatches(1, calls));

function expectCount(what, counted, expected) {
  if (counted !== expected) throw new Error(`Expected ${expected} ${what}, and got ${counted}`);
}

/** A fresh agent for each run. `drive` runs it, and may check what only it can see. */
function agentWork(script, { options, drive = (agent) => agent.run(script.prompt) } = {}) {
  const tools = toolsOf(script);
  const maxIterations = script.turns.length;
  return {
    async run() {
      const agent = Agent.create({ model: modelOf(script), tools, maxIterations, ...options?.() });
      await drive(agent);
      return agent;
    },
    check: (agent) => checkRun(script, read(agent)),
  };
}

/** Also checks that the callback that `optionsWith` installs was called once for each call. */
function countedWork(script, optionsWith) {
  let count;
  const options = optionsWith(() => void count++);
  async function drive(agent) {
    count = 0;
    await agent.run(script.prompt);
    expectCount('callbacks', count, script.calls.length);
  }
  return agentWork(script, { options: () => options, drive });
}

export const batch = (calls) => agentWork(lookups(1, calls));

export const turns = (count) => agentWork(lookups(count, 1));

/** With a model that never reads `request.messages`, which copies the list of the whole history. */
export function turnsUnread(count) {
  const script = lookups(count, 1);
  function options() {
    const turns = script.turns.values();
    return { model: () => wholeOf(turns.next().value) };
  }
  return agentWork(script, { options });
}

export function executor(size) {
  const script = lookups(1, size);
  const tools = toolsOf(script);
  const calls = script.calls.map(toolCallOf);
  return {
    run: () => Executor.create({ tools }).execute(calls),
    check: (results) => checkResults(script.calls, results),
  };
}

export function stream(calls) {
  const script = lookups(1, calls, true);
  async function drive(agent) {
    let results = 0;
    for await (const { type } of agent.stream(script.prompt)) if (type === 'tool:result') results++;
    expectCount('result events', results, calls);
  }
  return agentWork(script, { drive });
}

export const onResult = (calls) => countedWork(lookups(1, calls), (onResult) => ({ onResult }));

export const hooks = (calls) =>
  countedWork(lookups(1, calls), (count) => ({
    hooks: { onBeforeToolCall: async () => {}, onAfterToolCall: async () => count() },
  }));

export const approval = (calls) =>
  countedWork(batchWith(calls, { needsApproval: true }), (count) => ({
    hooks: { onApproval: async () => count() ?? { approved: true } },
  }));

export function signal(calls) {
  const { execute } = lookupTool();
  const script = batchWith(calls, {
    execute: (args, { signal }) => signal.throwIfAborted() ?? execute(args),
  });
  const drive = (agent) => agent.run(script.prompt, { signal: new AbortController().signal });
  return agentWork(script, { drive });
}

export function zod(calls) {
  const parameters = z.object({ query: z.string(), page: z.int(), tags: z.array(z.string()) });
  return agentWork(batchWith(calls, { parameters }));
}

export const locks = (calls) => agentWork(batchWith(calls, { lock: 'shared' }));

export const concurrency = (calls) =>
  agentWork(lookups(1, calls), { options: () => ({ concurrency: 4 }) });

export function registered(count) {
  const unused = (index) => toolOf(`tool_${index}`, objectOf({ id: { type: 'string' } }), () => '');
  return agentWork(scriptOf([...range(count - 1, unused), lookupTool()], lookupBatches(1, 1)));
}

export function repair(calls) {
  const script = lookups(1, calls);
  for (const call of script.calls) call.text = `\`\`\`json\n${call.text.slice(0, -1)},}\n\`\`\``;
  return agentWork(script);
}

export function repairLarge(kilobytes) {
  const script = lookups(1, 1);
  const [call] = script.calls;
  call.text = call.text.replace(']', `${',"sixteen bytes"'.repeat(kilobytes * 64)},]`);
  return agentWork(script);
}

export function background(size) {
  const script = batchWith(size, { blocking: false });
  const tools = toolsOf(script);
  const calls = script.calls.map(toolCallOf);
  const byPage = (a, b) => a.output.page - b.output.page;
  return {
    async run() {
      const executor = Executor.create({ tools });
      await executor.execute(calls);
      const results = [];
      while (results.length < size) results.push(...(await executor.waitForAsyncResults()).results);
      return results;
    },
    check: (results) => checkResults(script.calls, results.sort(byPage)),
  };
}

export function checkpoints(count) {
  const script = lookups(count, 1);
  let stored;
  const onCheckpoint = async (snapshot) => {
    stored = snapshot;
  };
  const { run } = agentWork(script, { options: () => ({ onCheckpoint }) });
  return { run, check: () => checkRun(script, read(stored)) };
}

export function languageModel(count) {
  const script = lookups(count, 1, true);
  return agentWork(script, { options: () => ({ model: languageModelOf(script) }) });
}

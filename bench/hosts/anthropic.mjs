// The step of a Messages loop between two requests, by hand and with an `Executor`.

import { Executor } from 'toolrun';
import { anthropicMessages } from 'toolrun/anthropic';
import { toolsOf } from '../contenders/toolrun.mjs';
import { checkResults } from '../script.mjs';

function work(script, answer) {
  const uses = script.calls.map(({ id, name, text }) => ({ id, name, input: JSON.parse(text) }));
  const resultOf = ({ tool_use_id, content }) => ({ toolCallId: tool_use_id, content });
  return {
    run: () => answer(uses),
    check: ([message]) => checkResults(script.calls, message.content.map(resultOf)),
  };
}

export function bare(script) {
  const [{ check, execute }] = script.tools;
  async function runCall({ id, input }) {
    const content = check(input) ? JSON.stringify(await execute(input)) : 'Invalid';
    return { type: 'tool_result', tool_use_id: id, content };
  }
  return work(script, async (uses) => [
    { role: 'user', content: await Promise.all(uses.map(runCall)) },
  ]);
}

export function adapted(script) {
  const tools = toolsOf(script);
  return work(script, async (uses) =>
    anthropicMessages(await Executor.create({ tools }).execute(uses)),
  );
}

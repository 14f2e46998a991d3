// The step of a Chat Completions loop between two requests, by hand and with an `Executor`.

import { Executor } from 'toolrun';
import { chatMessages } from 'toolrun/openai';
import { toolsOf } from '../contenders/toolrun.mjs';
import { checkResults } from '../script.mjs';

function work(script, answer) {
  const calls = script.calls.map(({ id, name, text }) => ({
    id,
    function: { name, arguments: text },
  }));
  const resultOf = ({ tool_call_id, content }) => ({ toolCallId: tool_call_id, content });
  return {
    run: () => answer(calls),
    check: (messages) => checkResults(script.calls, messages.map(resultOf)),
  };
}

export function bare(script) {
  const [{ check, execute }] = script.tools;
  async function runCall(call) {
    const args = JSON.parse(call.function.arguments);
    const content = check(args) ? JSON.stringify(await execute(args)) : 'Invalid';
    return { role: 'tool', tool_call_id: call.id, content };
  }
  return work(script, (calls) => Promise.all(calls.map(runCall)));
}

export function adapted(script) {
  const tools = toolsOf(script);
  return work(script, async (calls) =>
    chatMessages(await Executor.create({ tools }).execute(calls)),
  );
}

// An agent's events as a response body: sent as they are, and as AG-UI's.

import { Agent } from 'toolrun';
import { agUiResponse } from 'toolrun/ag-ui';
import { modelOf, toolsOf } from '../contenders/toolrun.mjs';
import { checkResults } from '../script.mjs';

function work(script, respond, resultIn) {
  const tools = toolsOf(script);
  return {
    run: () => respond(Agent.create({ model: modelOf(script), tools })).text(),
    check(body) {
      const events = [...body.matchAll(/^data: (.*)/gm)].map(([, data]) => JSON.parse(data));
      checkResults(script.calls, events.map(resultIn).filter(Boolean));
    },
  };
}

async function* frames(events) {
  const encoder = new TextEncoder();
  for await (const event of events) yield encoder.encode(`data: ${JSON.stringify(event)}\n\n`);
}

export function bare(script) {
  const respond = (agent) => new Response(ReadableStream.from(frames(agent.stream(script.prompt))));
  return work(script, respond, (event) => event.type === 'tool:result' && event.result);
}

export function adapted(script) {
  const messages = [{ id: 'input', role: 'user', content: script.prompt }];
  const respond = (agent) => agUiResponse(agent, { threadId: 'thread', runId: 'run', messages });
  return work(script, respond, (event) => event.type === 'TOOL_CALL_RESULT' && event);
}

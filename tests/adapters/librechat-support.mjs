// A real LibreChat `Run`, with only its model scripted.

import { createRequire } from 'node:module';

// As LibreChat's server loads it. Its ES build fails to link, in a dependency of a dependency.
const require = createRequire(import.meta.url);
export const { HookRegistry } = require('@librechat/agents');
const { FakeChatModel, GraphEvents, Providers, Run } = require('@librechat/agents');
const { HumanMessage } = require('@librechat/agents/langchain');

/** A halted graph goes on by itself, without its scripted model. It must reach no server. */
const neverAnswer = () => new Promise(() => {});

/** A turn is text, a list of calls, or a function that gives either. */
export class ScriptedModel extends FakeChatModel {
  requests = [];

  constructor(turns) {
    super({ responses: [''] });
    this.turns = [...turns];
  }

  async *_streamResponseChunks(messages) {
    this.requests.push(messages);
    const next = this.turns.shift();
    const turn = typeof next === 'function' ? await next() : next;
    if (turn === undefined) throw new Error('The script has run out');
    if (typeof turn === 'string') return yield this._createResponseChunk(turn);
    const calls = turn.map((call, index) => {
      const { name, id = name, args = {} } = typeof call === 'string' ? { name: call } : call;
      return { type: 'tool_call_chunk', id, name, index, args: JSON.stringify(args) };
    });
    for (const call of calls) yield this._createResponseChunk('', [call]);
  }
}

/** `next` names a second agent, which goes on from the first. */
export async function start(handler, turns, { signal, user = 'ann', agent, next, ...config } = {}) {
  const completed = [];
  const main = {
    agentId: 'main',
    provider: Providers.ANTHROPIC,
    clientOptions: { apiKey: 'none', clientOptions: { fetch: neverAnswer } },
    toolDefinitions: handler.toolDefinitions,
    ...agent,
  };
  const edges = [{ from: 'main', to: next, edgeType: 'direct' }];
  const run = await Run.create({
    runId: 'run',
    hooks: new HookRegistry(),
    graphConfig: next
      ? { type: 'multi-agent', agents: [main, { ...main, agentId: next }], edges }
      : { type: 'standard', agents: [main] },
    customHandlers: {
      [GraphEvents.ON_TOOL_EXECUTE]: handler,
      [GraphEvents.ON_RUN_STEP_COMPLETED]: {
        handle: (_event, { result }) => {
          completed.push([result.tool_call.id, result.tool_call.output]);
        },
      },
    },
    ...config,
  });
  const model = new ScriptedModel(turns);
  run.Graph.overrideModel = model;
  if (config.subagentModel) run.Graph.setSubagentModelOverride(config.subagentModel);
  const done = run.processStream(
    { messages: [new HumanMessage('Go')] },
    { version: 'v2', signal, configurable: { thread_id: 'thread', user_id: user } },
  );
  done.catch(() => {});
  const seen = (turn) => model.requests.at(turn).map(({ content }) => content);
  return { run, done, completed, model, seen };
}

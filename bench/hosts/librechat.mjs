// A LibreChat run, with a handler that is a `Promise.all` and with the adapter's.

import { createRequire } from 'node:module';
import { createToolExecuteHandler } from 'toolrun/librechat';
import { read } from '../contenders/langgraph.mjs';
import { toolsOf } from '../contenders/toolrun.mjs';
import { checkRun } from '../script.mjs';

// Its CommonJS build, which is the one that its own server loads.
const require = createRequire(import.meta.url);
const { FakeChatModel, GraphEvents, Providers, Run } = require('@librechat/agents');
const { HumanMessage } = require('@librechat/agents/langchain');

class ScriptedModel extends FakeChatModel {
  constructor(script) {
    super({ responses: [''] });
    this.nextTurn = script.play();
  }

  async *_streamResponseChunks(messages) {
    const { text = '', calls } = this.nextTurn(messages);
    const chunkOf = ({ id, name, text }, index) => ({ id, name, index, args: text });
    yield this._createResponseChunk(text, calls.map(chunkOf));
  }
}

function work(script, handler) {
  const toolDefinitions = script.tools.map(({ name, parameters }) => ({ name, parameters }));
  const agent = { agentId: 'main', provider: Providers.OPENAI, toolDefinitions };
  return {
    async run() {
      const run = await Run.create({
        runId: 'run',
        graphConfig: { type: 'standard', agents: [agent] },
        customHandlers: { [GraphEvents.ON_TOOL_EXECUTE]: handler },
      });
      run.Graph.overrideModel = new ScriptedModel(script);
      const config = { version: 'v2', configurable: { thread_id: 'thread' } };
      await run.processStream({ messages: [new HumanMessage(script.prompt)] }, config);
      return run.getRunMessages();
    },
    check: (messages) => checkRun(script, read({ messages })),
  };
}

export function bare(script) {
  const [{ check, execute }] = script.tools;
  async function runCall({ id, args }) {
    const content = check(args) ? JSON.stringify(await execute(args)) : 'Invalid';
    return { toolCallId: id, status: 'success', content };
  }
  const handle = (_event, { toolCalls, resolve, reject }) =>
    Promise.all(toolCalls.map(runCall)).then(resolve, reject);
  return work(script, { handle });
}

export const adapted = (script) =>
  work(script, createToolExecuteHandler({ tools: toolsOf(script) }));

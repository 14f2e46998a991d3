// A LangGraph graph, compiled once, of a model node and the prebuilt `ToolNode`. The model is a
// plain function, messages are merely appended, and there is no checkpointer.

import { AIMessage, HumanMessage } from '@langchain/core/messages';
import { DynamicStructuredTool } from '@langchain/core/tools';
import { Annotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { custom } from 'zod';
import { gather, wholeOf } from './parts.mjs';

// Tracing is turned on by the environment, here and in LibreChat.
for (const name of Object.keys(process.env)) {
  if (/^LANG(CHAIN|SMITH|FUSE)_/.test(name)) delete process.env[name];
}

const State = Annotation.Root({
  messages: Annotation({ reducer: (history, added) => history.concat(added), default: () => [] }),
});

export function prepare(script, onResult) {
  const answer = script.streamed ? gather : wholeOf;
  const tools = script.tools.map(({ name, description, check, execute }) => {
    const func = async (args) => JSON.stringify(await execute(args));
    return new DynamicStructuredTool({ name, description, schema: custom(check), func });
  });

  async function model({ messages }, { context }) {
    const { text = '', toolCalls } = await answer(context.nextTurn(messages));
    const parse = (call) => ({ id: call.id, name: call.name, args: JSON.parse(call.arguments) });
    return { messages: [new AIMessage({ content: text, tool_calls: toolCalls.map(parse) })] };
  }

  const graph = new StateGraph(State)
    .addNode('model', model)
    .addNode('tools', new ToolNode(tools))
    .addEdge(START, 'model')
    .addConditionalEdges('model', toolsCondition)
    .addEdge('tools', 'model')
    .compile();
  const callbacks = onResult && [{ handleToolEnd: onResult }];
  const recursionLimit = script.turns.length * 2;
  return () =>
    graph.invoke(
      { messages: [new HumanMessage(script.prompt)] },
      { context: { nextTurn: script.play() }, callbacks, recursionLimit },
    );
}

export const read = ({ messages }) => ({
  results: messages
    .filter(({ type }) => type === 'tool')
    .map(({ tool_call_id, content }) => ({ toolCallId: tool_call_id, content })),
  text: messages.at(-1).content,
});

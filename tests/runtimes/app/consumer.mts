// Compiled, never run. Each `@ts-expect-error` fails the compilation if its line is accepted.

import {
  Agent,
  type AgentResponse,
  type AsyncToolConfig,
  Executor,
  type PendingAsyncTool,
  type ToolContext,
  type ToolExecuteBatchRequest,
  type ToolExecuteResult,
  type ToolFunction,
  type ToolResult,
  tool,
} from 'toolrun';
import { scriptedModel } from 'toolrun/testing';
import { type Static, Type } from 'typebox';
import { z } from 'zod';

type Session = { userId: string };
type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** Compiles only if the value's type is exactly `T`, which `any` is not. */
declare function is<T>(): <V>(value: V, ...proof: Same<T, V> extends true ? [] : [never]) => void;

const search = tool({
  name: 'search',
  parameters: z.object({ q: z.string(), limit: z.number().default(10) }),
  lock: (args) => args.q,
  needsApproval: ({ limit }) => limit > 100,
  async execute(args, { signal }) {
    is<{ q: string; limit: number }>()(args);
    is<AbortSignal>()(signal);
    return { hits: [args.q] };
  },
  toModelOutput(output) {
    is<{ hits: string[] }>()(output);
    return output.hits.join();
  },
});

tool({
  name: 'disagrees',
  // @ts-expect-error: the schema gives a string
  parameters: z.object({ q: z.string() }),
  execute: ({ q }: { q: number }) => q,
});

const read = tool({
  name: 'read',
  parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
  execute: ({ path }) => path.trim(),
});

const Point = Type.Object({ x: Type.Number() });
const plot = tool({ name: 'plot', parameters: Point, execute: ({ x }: Static<typeof Point>) => x });

const whoami = tool({
  name: 'whoami',
  parameters: z.object({ full: z.boolean() }),
  execute(args, { context }: ToolContext<Session>) {
    is<{ full: boolean }>()(args);
    return context.userId;
  },
});

declare function load(dataset: string): Promise<number>;
const analyze: ToolFunction = {
  definition: {
    type: 'function',
    function: { name: 'analyze', description: 'Scores data', parameters: { type: 'object' } },
    blocking: false,
  },
  execute: async (args) => load(args.dataset),
};

const agent = Agent.create<Session>({
  model: scriptedModel(['Hello']),
  tools: [
    search,
    read,
    plot,
    whoami,
    analyze,
    { name: 'inline', execute: (_args, { context }) => is<Session>()(context) },
  ],
  hooks: { onBeforeToolCall: ({ context }) => is<Session>()(context) },
});

export async function use(): Promise<void> {
  is<string>()((await agent.run('Hi', { context: { userId: 'ada' } })).output_text);
  // @ts-expect-error: not a Session
  await agent.run('Hi', { context: { user: 1 } });

  agent.on('tool:result', ({ result }) => is<ToolResult>()(result));
  // @ts-expect-error: no such event
  agent.on('tool:reslut', () => {});
  for await (const event of agent.stream('Hi')) {
    if (event.type === 'text:delta') is<string>()(event.text);
  }

  using executor = Executor.create({ tools: [search, whoami, analyze] });
  is<ToolResult[]>()(await executor.execute([{ id: '1', name: 'search', arguments: '{}' }]));
  // @ts-expect-error: this tool needs a Session
  Executor.create<{ tenant: number }>({ tools: [whoami] });
  // @ts-expect-error: a misspelt option
  Executor.create({ concurency: 2 });
}

const asyncTools: AsyncToolConfig = { autoContinue: false };
const hosted = Agent.create({
  model: scriptedModel([]),
  asyncTools,
  onToolExecute({ toolCalls, resolve }: ToolExecuteBatchRequest) {
    resolve(
      toolCalls.map(
        ({ id }): ToolExecuteResult => ({ toolCallId: id, status: 'success', content: '' }),
      ),
    );
  },
});
is<Promise<AgentResponse>>()(hosted.run('Go'));
hosted.run('Go').then((response) => {
  if (response.status === 'needs_approval') is<number>()(response.pendingApprovals.length);
});
is<PendingAsyncTool[]>()(hosted.getPendingAsyncTools());

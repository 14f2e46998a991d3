import {
  createUIMessageStreamResponse,
  type LanguageModel,
  type ModelMessage,
  Output,
  tool,
  toUIMessageStream,
} from 'ai';
import { createToolrun } from 'toolrun/ai-sdk';
import { z } from 'zod';

const tools = { count: tool({ inputSchema: z.object({ q: z.string() }), execute: () => 3 }) };
const toolrun = createToolrun<{ user: string }>({
  tools: { count: { lock: (args) => args.q } },
  hooks: { onBeforeToolCall: ({ context }) => (context.user ? undefined : { deny: 'Sign in' }) },
});

export async function generate(model: LanguageModel, messages: ModelMessage[]): Promise<number> {
  const output = Output.object({ schema: z.object({ score: z.number() }) });
  const run = await toolrun.generateText({ model, tools, messages, output });
  messages.push(...run.responseMessages, ...run.undelivered);
  // @ts-expect-error: the types of the tools reach the results
  run.calls[0].staticToolResults[0].output satisfies string;
  return run.calls[0].output.score;
}

export function respond(model: LanguageModel, messages: ModelMessage[]): Response {
  const stream = toolrun.streamText({
    model,
    tools,
    messages,
    runtimeContext: { user: 'u1' },
    onTranscript: ({ responseMessages }) => messages.push(...responseMessages),
  });
  return createUIMessageStreamResponse({ stream: toUIMessageStream({ stream }) });
}

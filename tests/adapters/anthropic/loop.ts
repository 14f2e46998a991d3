// The loop on the official client. It is run, and compiled with no cast.

import type Anthropic from '@anthropic-ai/sdk';
import type { Executor } from 'toolrun';
import { anthropicMessages, anthropicTools } from 'toolrun/anthropic';

export async function loop(client: Anthropic, executor: Executor): Promise<string | undefined> {
  const tools = anthropicTools(executor.definitions());
  const request = { model: 'claude-sonnet-4-6', max_tokens: 4096, tools };
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: 'Report' }];
  for (;;) {
    const { content } = await client.messages.create({ ...request, messages });
    messages.push({ role: 'assistant', content });
    const calls = content.filter((block) => block.type === 'tool_use');
    if (calls.length > 0) {
      messages.push(...anthropicMessages(await executor.execute(calls)));
      messages.push(...anthropicMessages(executor.takeAsyncResults()));
      continue;
    }
    const late = await executor.waitForAsyncResults();
    if (!late) return content.find((block) => block.type === 'text')?.text;
    messages.push(...anthropicMessages(late));
  }
}

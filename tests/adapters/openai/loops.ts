// The loop on each of the official client's APIs. It is run, and compiled with no cast.

import type OpenAI from 'openai';
import { toResponseInputItems } from 'openai/lib/responses/ResponseInputItems';
import type { Executor } from 'toolrun';
import { chatMessages, chatTools, responsesInput, responsesTools } from 'toolrun/openai';

export async function chatLoop(client: OpenAI, executor: Executor): Promise<string | null> {
  const tools = chatTools(executor.definitions());
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: 'user', content: 'Report' }];
  for (;;) {
    const { choices } = await client.chat.completions.create({ model: 'gpt-5', tools, messages });
    const { message } = choices[0];
    messages.push(message);
    const calls = message.tool_calls?.filter((call) => call.type === 'function') ?? [];
    if (calls.length > 0) {
      messages.push(...chatMessages(await executor.execute(calls)));
      messages.push(...chatMessages(executor.takeAsyncResults()));
      continue;
    }
    const late = await executor.waitForAsyncResults();
    if (!late) return message.content;
    messages.push(...chatMessages(late));
  }
}

export async function responsesLoop(client: OpenAI, executor: Executor): Promise<string> {
  const tools = responsesTools(executor.definitions());
  const input: OpenAI.Responses.ResponseInput = [{ role: 'user', content: 'Report' }];
  for (;;) {
    const { output, output_text } = await client.responses.create({ model: 'gpt-5', tools, input });
    input.push(...toResponseInputItems(output));
    const calls = output.filter((item) => item.type === 'function_call');
    if (calls.length > 0) {
      input.push(...responsesInput(await executor.execute(calls)));
      input.push(...responsesInput(executor.takeAsyncResults()));
      continue;
    }
    const late = await executor.waitForAsyncResults();
    if (!late) return output_text;
    input.push(...responsesInput(late));
  }
}

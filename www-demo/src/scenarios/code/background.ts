import { Agent, tool } from 'toolrun';
import { z } from 'zod';
import type { Page } from '../scenario';

export async function run({ model, asyncTools, watch, work }: Page) {
  const parameters = z.object({ quarter: z.string() });
  const tools = [
    tool({ name: 'revenue', parameters, execute: (_, ctx) => work(ctx, '$4.2M, up 12%') }),
    tool({ name: 'top_deals', parameters, execute: (_, ctx) => work(ctx, '3 over $250K') }),
    tool({
      name: 'analyze_churn',
      parameters,
      blocking: false, // The model gets a placeholder now, and the result later.
      execute: (_, ctx) => work(ctx, '2.1%, mostly on monthly plans'),
    }),
  ];
  const agent = watch(Agent.create({ model, tools, asyncTools }));

  await agent.run('How did Q4 go? Get revenue and top deals, and analyze churn.');
  await agent.idle(); // Waits for the background call and its continuation.
}

import { Agent, tool } from 'toolrun';
import { z } from 'zod';
import type { Page } from '../scenario';

export async function run({ model, asyncTools, watch, work }: Page) {
  const parameters = z.object({ topic: z.string() });
  const tools = [
    tool({
      name: 'search_docs',
      parameters,
      eager: true, // It only reads, so it may start while the model still streams.
      execute: (_, ctx) => work(ctx, '4 pages match'),
    }),
    tool({ name: 'open_ticket', parameters, execute: (_, ctx) => work(ctx, 'filed as T-318') }),
    tool({ name: 'notify_team', parameters, execute: (_, ctx) => work(ctx, 'sent') }),
  ];
  const agent = watch(Agent.create({ model, tools, asyncTools }));

  await agent.run('Logins are failing. Search the docs, open a ticket and notify the team.');
}

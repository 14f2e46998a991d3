import { Agent, tool } from 'toolrun';
import { z } from 'zod';
import type { Page } from '../scenario';

export async function run({ model, asyncTools, watch, work, ask }: Page) {
  const tools = [
    tool({
      name: 'send_email',
      parameters: z.object({ to: z.email(), subject: z.string() }),
      needsApproval: true,
      execute: ({ to, subject }, ctx) => work(ctx, `“${subject}” went to ${to}`),
    }),
    tool({ name: 'check_calendar', execute: (_, ctx) => work(ctx, 'Friday is free') }),
  ];
  // ask resolves to { approved, args }. Edited arguments are validated again.
  const hooks = { onApproval: ask };
  const agent = watch(Agent.create({ model, tools, hooks, asyncTools }));

  await agent.run('Email all@example.com that we launch on Friday, and check my calendar.');
}

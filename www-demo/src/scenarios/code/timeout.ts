import { Agent, tool } from 'toolrun';
import type { Page } from '../scenario';

export async function run({ model, asyncTools, watch, work }: Page) {
  const tools = [
    tool({ name: 'ping_api', execute: (_, ctx) => work(ctx, 'up, 40 ms') }),
    tool({
      name: 'ping_replica',
      timeout: 1200, // Then ctx.signal fires, and the call settles at once.
      execute: (_, ctx) => work(ctx, 'up, but slow'),
    }),
    tool({
      name: 'scan_logs',
      blocking: false, // Its limit is asyncTools.asyncTimeout.
      execute: (_, ctx) => work(ctx, 'no errors today'),
    }),
  ];
  const agent = watch(Agent.create({ model, tools, asyncTools }));

  await agent.run('Ping the API and the replica, and scan the logs.');
  await agent.idle();
}

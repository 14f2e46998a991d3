import { Agent, type Hooks, tool } from 'toolrun';
import type { Page } from '../scenario';

export async function run({ model, asyncTools, watch, work, report }: Page) {
  const tools = [
    tool({ name: 'read_plan', execute: (_, ctx) => work(ctx, 'Team, 40 seats') }),
    tool({ name: 'read_billing', execute: (_, ctx) => work(ctx, 'card 4242 4242 4242 4242') }),
    tool({ name: 'read_usage', execute: (_, ctx) => work(ctx, '31 seats in use') }),
  ];
  const outage = new Error('The redaction service is down');
  const hooks: Hooks = {
    onAfterToolCall({ toolName }) {
      if (toolName === 'read_billing') throw outage;
    },
    onError: report,
  };
  const agent = watch(Agent.create({ model, tools, hooks, asyncTools }));

  try {
    await agent.run('Read the plan, billing and usage of this account.');
  } catch (error) {
    if (error !== outage) throw error;
    await agent.resume(); // The history is whole, and no tool runs twice.
  }
}

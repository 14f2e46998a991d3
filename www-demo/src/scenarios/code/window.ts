import { Agent, tool } from 'toolrun';
import { z } from 'zod';
import type { Page } from '../scenario';

export async function run({ model, asyncTools, watch, work }: Page) {
  const check = (name: string, output: string) =>
    tool({
      name,
      parameters: z.object({ branch: z.string() }),
      blocking: false,
      execute: (_, ctx) => work(ctx, output),
    });
  const tools = [
    check('lint', 'no warnings'),
    check('typecheck', 'no errors'),
    check('unit_tests', '212 passed'),
    check('e2e_tests', '18 passed'),
  ];
  // The first result opens a window of asyncTools.batchWindowMs.
  // Whatever finishes inside it shares one model call.
  const agent = watch(Agent.create({ model, tools, asyncTools }));

  await agent.run('Run all four checks on main.');
  await agent.idle();
}

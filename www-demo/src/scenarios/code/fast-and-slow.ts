import { Agent } from 'toolrun';
import { z } from 'zod';
import type { Call, Page } from '../scenario';

export async function run({ model, asyncTools, watch, work, baseline }: Page) {
  const lookup = (name: string, output: string) => ({
    name,
    parameters: z.object({ city: z.string() }),
    execute: (_: unknown, call: Call) => work(call, output),
  });
  const tools = [
    lookup('weather', 'sunny, 21 °C'),
    lookup('hotels', '14 with rooms free'),
    lookup('flights', 'from €89'),
  ];
  const agent = watch(Agent.create({ model, tools, asyncTools }));

  // The same tools, started at the same moment, without toolrun.
  agent.once('tool:start', async () => {
    const calls = tools.map(({ name, execute }) => execute({}, baseline.start(name)));
    baseline.show(await Promise.all(calls));
  });

  await agent.run('Check the weather, hotels and flights for Lisbon.');
}

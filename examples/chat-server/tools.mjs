import { setTimeout as sleep } from 'node:timers/promises';
import { tool } from 'toolrun';
import { z } from 'zod';

/** Needs approval, and runs in the web process. It only prints: no mail is sent. */
export const sendEmail = tool({
  name: 'send_email',
  description: 'Sends an email to the team.',
  parameters: z.object({ text: z.string() }),
  needsApproval: true,
  execute({ text }) {
    console.log(`email: ${JSON.stringify(text)}`);
    return 'Sent.';
  },
});

/** Takes long, and runs on a worker. */
export const buildReport = tool({
  name: 'build_report',
  description: 'Builds the sales report.',
  parameters: z.object({ seconds: z.number().min(0).max(600) }),
  timeout: 3_600_000,
  async execute({ seconds }, { signal }) {
    await sleep(seconds * 1000, undefined, { signal });
    return { orders: 1284, builtBy: process.pid };
  },
});

// An agent lives only as long as one request or one delivery. In between there is only Redis.

import { Agent } from 'toolrun';
import { leaseMs, log, queue, redisUrl, workerOptions } from './settings.mjs';
import { Store } from './store.mjs';
import { buildReport, sendEmail } from './tools.mjs';

export function openConversations(model) {
  const store = new Store(redisUrl, leaseMs, log);

  async function restore(id) {
    return Agent.create({
      model,
      tools: [sendEmail, queue.tool(buildReport, id)],
      // Outcomes come one at a time under the lease, so there is no other to wait for.
      asyncTools: { batchWindowMs: 0 },
      snapshot: await store.load(id),
      onCheckpoint: (snapshot) => store.save(id, snapshot),
    });
  }

  // A restored agent takes a running call for lost, so only one process may have it at a time.
  const withAgent = (id, work) =>
    store.withLease(id, async () => {
      const agent = await restore(id);
      queue.adopt(agent);
      try {
        return await work(agent);
      } finally {
        agent.destroy();
      }
    });

  queue.deliver(
    (id, settle) =>
      withAgent(id, async (agent) => {
        if (await settle(agent)) await agent.idle();
        // An earlier try saved the outcome, and may have died before the model answered.
        else await agent.resume();
      }),
    workerOptions,
  );

  /** What a page shows. A restore starts nothing and saves nothing, so this needs no lease. */
  async function view(id) {
    const agent = await restore(id);
    const running = agent.getPendingAsyncTools().filter(({ status }) => status === 'running');
    return {
      messages: agent.messages,
      approvals: agent.getPendingApprovals(),
      running: running.map(({ toolName }) => toolName),
    };
  }

  return { withAgent, view };
}

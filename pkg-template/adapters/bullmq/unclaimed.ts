// The outcome of a job whose conversation never learnt that the job was added.

import { UnrecoverableError } from 'bullmq';
import type { Agent, Settlement } from '../../index.js';
import { type Address, CANCELLED, REMOVED } from './jobs.js';

/** What `onError` gets for an outcome that no call waits for. Its delivery is kept as a failed job. */
export class UnclaimedOutcome extends UnrecoverableError {
  readonly conversationId: string;
  readonly toolCallId: string;
  readonly #outcome: Settlement;

  constructor(
    { conversationId, toolCallId }: Address,
    readonly jobId: string,
    outcome: Settlement,
  ) {
    super(
      `toolrun: the job of call ${toolCallId} has ended, but conversation ${conversationId} ` +
        `does not wait for it. Its outcome is kept in Redis, in the failed job ${jobId}.`,
    );
    this.conversationId = conversationId;
    this.toolCallId = toolCallId;
    this.#outcome = outcome;
  }

  /** It has not passed the after-hook, so it is a getter, which a log does not print. */
  get outcome(): Settlement {
    return this.#outcome;
  }
}

/** Tells this outcome from a repeat: its call is not known to have gone to the background. */
export function isUnclaimed(
  agent: Partial<Pick<Agent, 'snapshot'>>,
  toolCallId: string,
  outcome: Settlement,
): boolean {
  const reason = 'error' in outcome && (outcome.error as Error).message;
  if (!agent.snapshot || reason === CANCELLED || reason === REMOVED) return false;
  const { messages, batch } = agent.snapshot();
  const results = [
    ...messages.filter((message) => message.role === 'tool'),
    // While another call of its turn waits for approval, its result is not in the history.
    ...(batch as SavedEntry[]).map(({ call, status }) => ({ toolCallId: call.id, status })),
  ];
  const { status } = results.findLast((result) => result.toolCallId === toolCallId) ?? {};
  return status !== 'running';
}

type SavedEntry = { call: { id: string }; status?: string };

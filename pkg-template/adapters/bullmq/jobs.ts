// One call is a flow of two jobs: the tool's job, and a parent that waits to deliver its outcome.
// BullMQ frees the parent in the same step that ends the child, so no crash falls between them.

import type { DefaultJobOptions, FlowJob, Job } from 'bullmq';
import type { Arguments, Settlement, Tool } from '../../index.js';

/** The call that a job stands for. It is the data of the job that delivers the outcome. */
export interface Address {
  conversationId: string;
  toolCallId: string;
}

/** The data of a tool's job. */
export interface CallData extends Address {
  args: Arguments;
  cancelled?: true;
}

/** A repeated delivery is ignored and a dropped one is a lost result, so they never run out. */
export const ENDLESS = 2 ** 31 - 1;

/** Why a job failed, if it was stopped rather than run to its end. */
export const CANCELLED = 'Its job was cancelled';
export const REMOVED = 'Its job was removed from the queue';

export const outcomeQueueOf = (queueName: string): string => `${queueName}-outcomes`;

export function flowOf(
  queueName: string,
  jobId: string,
  { name, retry }: Tool,
  data: CallData,
  jobOptions: DefaultJobOptions | undefined,
): FlowJob {
  const { conversationId, toolCallId } = data;
  const opts = {
    removeOnComplete: true,
    removeOnFail: true,
    ...jobOptions,
    ...(retry && { attempts: retry.attempts }),
    ...(retry?.delayMs && { backoff: { type: 'exponential', delay: retry.delayMs } }),
    jobId,
    ignoreDependencyOnFailure: true,
  };
  return {
    queueName: outcomeQueueOf(queueName),
    name,
    data: { conversationId, toolCallId } satisfies Address,
    opts: {
      jobId,
      attempts: ENDLESS,
      backoff: { type: 'custom' },
      stackTraceLimit: 1,
      removeOnComplete: true,
    },
    children: [{ queueName, name, data, opts }],
  };
}

/** How the tool's job ended, as its parent was told. */
export async function outcomeOf(parent: Job<Address>): Promise<Settlement> {
  const { processed = {}, ignored = {} } = await parent.getDependencies();
  const [returned] = Object.values(processed) as { result?: unknown }[];
  if (returned) return { result: returned.result };
  const [reason = REMOVED] = Object.values(ignored);
  return { error: new Error(reason) };
}

/** Refuses what would reach the worker as something else, such as a `Date` that a schema made. */
export function checkIsJson(args: Arguments): void {
  JSON.stringify(args, function (this: Arguments, key, written) {
    const value = this[key];
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (/^(Object|Array|String|Boolean|Null|Undefined)$/.test(kind) || Number.isFinite(value)) {
      return written;
    }
    throw new TypeError(`A job's arguments must be JSON, but "${key}" is of type ${kind}`);
  });
}

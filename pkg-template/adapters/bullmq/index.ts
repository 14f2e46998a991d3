// Tools that run on BullMQ workers, and outlive the process that called them.

import { type DefaultJobOptions, type Job, Worker, type WorkerOptions } from 'bullmq';
import type {
  Agent,
  AnyContext,
  Deferred,
  PendingAsyncTool,
  RunOptions,
  Tool,
  ToolContext,
} from '../../index.js';
import { fieldsOf } from '../common/tool-fields.js';
import {
  type Address,
  type CallData,
  checkIsJson,
  ENDLESS,
  flowOf,
  outcomeOf,
  outcomeQueueOf,
} from './jobs.js';
import { Producer, type QueueLocation } from './producer.js';
import { runJob } from './run-job.js';
import { isUnclaimed, UnclaimedOutcome } from './unclaimed.js';

export type { JobContext } from './run-job.js';
export { UnclaimedOutcome };

/** The options of a {@link ToolQueue}. */
export interface ToolQueueOptions extends QueueLocation {
  /** Hears of lost connections, failed deliveries and each {@link UnclaimedOutcome}. Default: logs. */
  onError?: ((error: unknown) => void) | undefined;
}

/** BullMQ's options for a worker. The connection and prefix are the queue's. */
export type ToolWorkerOptions = Omit<WorkerOptions, 'connection' | 'prefix'>;

/** An `Agent` or an `Executor`. */
export type Conversation = Pick<Agent, 'settle' | 'getPendingAsyncTools' | 'on'> &
  Partial<Pick<Agent, 'snapshot'>>;

/** Gives an outcome to its conversation, and resolves as `settle` does. */
export type Settle = (conversation: Conversation, options?: RunOptions) => Promise<boolean>;

/** A named queue of tool calls. Each web process and each worker makes its own of the same name. */
export class ToolQueue {
  readonly #name: string;
  readonly #location: QueueLocation;
  readonly #onError: (error: unknown) => void;
  readonly #producer: Producer;
  readonly #workers: Worker[] = [];

  /** Connects to Redis, until {@link close}. */
  constructor(name: string, { onError = log, ...location }: ToolQueueOptions) {
    this.#name = name;
    this.#location = location;
    this.#onError = onError;
    this.#producer = new Producer(name, location, onError);
  }

  /** This tool for one conversation, changed so that a call adds a job and defers. */
  tool<Args, Output>(
    tool: Tool<Args, AnyContext, Output>,
    conversationId: string,
    jobOptions?: DefaultJobOptions,
  ): Tool<Args, AnyContext, Output> {
    const { retry: _retry, backgroundAfterMs: _after, ...rest } = fieldsOf(tool);
    if (!tool.name) refuse('a queued tool needs a name, in the flat spelling that tool() takes');
    if (tool.lock) refuse(`tool "${tool.name}" has a lock, which cannot be held across a queue`);
    if (!conversationId || typeof conversationId !== 'string') {
      refuse(`tool "${tool.name}" needs the id of its conversation, as a string`);
    }
    const execute = async (args: unknown, ctx: ToolContext): Promise<Deferred> => {
      const { toolCallId, idempotencyKey: jobId, signal } = ctx;
      const data = { conversationId, toolCallId, args } as CallData;
      checkIsJson(data.args);
      const flow = flowOf(this.#name, jobId, tool as Tool, data, jobOptions);
      await this.#producer.add(flow, jobId, signal);
      return ctx.defer({ queue: this.#name, jobId });
    };
    // It blocks until the job is added, so a run never ends with a job that it has not saved.
    return { ...rest, blocking: true, execute };
  }

  /**
   * Makes a cancel or a timeout of a restored conversation's calls reach their jobs, since those
   * calls have no signal. Call it right after the restore.
   */
  adopt(conversation: Conversation): void {
    const jobIds = new Map<string, string>();
    for (const call of conversation.getPendingAsyncTools()) {
      const jobId = this.#jobIdOf(call);
      if (jobId) jobIds.set(call.toolCallId, jobId);
    }
    const cancel = ({ toolCallId }: { toolCallId: string }): void => {
      const jobId = jobIds.get(toolCallId);
      if (jobId) this.#producer.cancel(jobId);
    };
    conversation.on('async:tool:cancelled', cancel);
    conversation.on('async:tool:timeout', cancel);
  }

  /** Runs the queue's jobs in this process, with these tools as they were before {@link tool}. */
  work(tools: readonly Tool<AnyContext>[], options?: ToolWorkerOptions): Worker {
    for (const { name, execute } of tools) {
      if (!name || !execute) refuse("a worker's tools need a name and execute");
    }
    // BullMQ passes its signal only to a function that declares all three parameters.
    const processor = async (job: Job<CallData>, _token?: string, signal?: AbortSignal) => {
      const tool = tools.find(({ name }) => name === job.name);
      if (!tool) throw new Error(`The worker has no tool named "${job.name}"`);
      const isCancelled = (): Promise<boolean> => this.#producer.isCancelled(job.id as string);
      return runJob(tool, job, { signal, isCancelled, onError: this.#onError });
    };
    return this.#keep(new Worker(this.#name, processor, { ...options, ...this.#location }));
  }

  /**
   * Takes outcomes in this process, including those that came while none was listening. `open`
   * finds the conversation and awaits `settle` on it. If it throws, it is called again later.
   */
  deliver(
    open: (conversationId: string, settle: Settle) => unknown,
    options?: ToolWorkerOptions,
  ): Worker {
    const processor = async (job: Job<Address>): Promise<void> => {
      const { conversationId, toolCallId } = job.data;
      const outcome = await outcomeOf(job);
      let unclaimed = false;
      await open(conversationId, async (conversation, runOptions) => {
        // An executor echoes repeated ids, and `settle` answers the first call that has one.
        const first = conversation
          .getPendingAsyncTools()
          .find((call) => call.toolCallId === toolCallId && call.status === 'running');
        if (first?.data && this.#jobIdOf(first) !== job.id) {
          throw new Error(
            `toolrun: the outcome of ${toolCallId} waits for another call of that id`,
          );
        }
        const taken = await conversation.settle(toolCallId, outcome, runOptions);
        unclaimed = !taken && isUnclaimed(conversation, toolCallId, outcome);
        return taken;
      });
      if (unclaimed) throw new UnclaimedOutcome(job.data, job.id as string, outcome);
    };
    const worker = new Worker(outcomeQueueOf(this.#name), processor, {
      // A delivery may wait for a model or a busy conversation, and others should not wait for it.
      concurrency: 100,
      maxStalledCount: ENDLESS,
      ...options,
      settings: { backoffStrategy: (failures) => Math.min(100 * 2 ** failures, 30_000) },
      ...this.#location,
    });
    return this.#keep(worker.on('failed', (_job, error) => this.#onError(error)));
  }

  /** Lets this process's jobs and deliveries finish, and closes its connections. */
  async close(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.close()));
    await this.#producer.close();
  }

  #keep(worker: Worker): Worker {
    this.#workers.push(worker);
    return worker.on('error', this.#onError);
  }

  #jobIdOf({ data }: PendingAsyncTool): string | undefined {
    const { queue, jobId } = (data ?? {}) as { queue?: string; jobId?: string };
    return queue === this.#name ? jobId : undefined;
  }
}

function refuse(problem: string): never {
  throw new TypeError(`toolrun: ${problem}.`);
}

function log(error: unknown): void {
  console.error('toolrun: error in a tool queue:', error);
}

// Adding jobs and cancelling them.

import { type FlowJob, FlowProducer, Queue, type QueueOptions } from 'bullmq';
import type { CallData } from './jobs.js';

/** BullMQ waits for a lost Redis to come back. A conversation cannot. */
const ADD_TIMEOUT_MS = 5000;

/** Where a queue is kept. */
export type QueueLocation = Pick<QueueOptions, 'connection' | 'prefix'>;

export class Producer {
  readonly #flows: FlowProducer;
  readonly #jobs: Queue<CallData>;
  readonly #onError: (error: unknown) => void;

  constructor(name: string, location: QueueLocation, onError: (error: unknown) => void) {
    this.#flows = new FlowProducer(location).on('error', onError);
    this.#jobs = new Queue<CallData>(name, location).on('error', onError);
    this.#onError = onError;
  }

  /** Adds a call's jobs. Whenever the signal fires, now or much later, the call's job is cancelled. */
  async add(flow: FlowJob, jobId: string, signal: AbortSignal): Promise<void> {
    const added = this.#flows.add(flow);
    // Also after a failure: the command may have arrived, and only its answer been lost.
    const takeBack = (): void => void Promise.allSettled([added]).then(() => this.cancel(jobId));
    signal.addEventListener('abort', takeBack);

    let timer: ReturnType<typeof setTimeout> | undefined;
    const late = new Promise<never>((_, reject) => {
      const message = `Redis did not take the job within ${ADD_TIMEOUT_MS} ms. It may yet start.`;
      timer = setTimeout(() => reject(new Error(message)), ADD_TIMEOUT_MS);
    });
    try {
      await Promise.race([added, late]);
    } catch (error) {
      takeBack();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Removes a job that waits. One that runs cannot be removed, so its worker finds a mark on it. */
  cancel(jobId: string): void {
    const markAndRemove = async (): Promise<void> => {
      const job = await this.#jobs.getJob(jobId);
      await job?.updateData({ ...job.data, cancelled: true });
      await this.#jobs.remove(jobId);
    };
    markAndRemove().catch(this.#onError);
  }

  /** A job that is gone was removed while its worker had lost the lock. */
  async isCancelled(jobId: string): Promise<boolean> {
    const job = await this.#jobs.getJob(jobId);
    return !job || job.data.cancelled === true;
  }

  async close(): Promise<void> {
    await Promise.all([this.#flows.close(), this.#jobs.close()]);
  }
}

// A tool's job, on the worker.

import { type Job, UnrecoverableError } from 'bullmq';
import { Executor, type Tool, type ToolContext, type ToolResult } from '../../index.js';
import { errorMessageOf } from '../../wire/status.js';
import { CANCELLED, type CallData } from './jobs.js';

/** How often a running job looks whether its call was cancelled. */
const CANCEL_POLL_MS = 1000;

/** The `ctx.context` of a tool on a worker. The run's own context stays in the web process. */
export interface JobContext {
  conversationId: string;
}

interface Surroundings {
  /** BullMQ's own, which `worker.cancelJob` fires. */
  signal: AbortSignal | undefined;
  isCancelled(): Promise<boolean>;
  onError(error: unknown): void;
}

/** Gives the job's return value. Throws for BullMQ to retry, or to record the failure. */
export async function runJob(
  tool: Tool,
  job: Job<CallData>,
  { signal, isCancelled, onError }: Surroundings,
): Promise<{ result: unknown }> {
  const { conversationId, toolCallId, args, cancelled } = job.data;
  if (cancelled) throw new UnrecoverableError(CANCELLED);

  const execute = (_: unknown, ctx: ToolContext): unknown =>
    tool.execute?.(args, {
      toolCallId,
      toolName: tool.name,
      signal: ctx.signal,
      context: { conversationId } satisfies JobContext,
      idempotencyKey: job.id as string,
      progress: (data) => void job.updateProgress(data as object).catch(onError),
      defer() {
        throw new UnrecoverableError('A tool on a worker cannot defer');
      },
    });
  // An executor of one call gives the job the timeout, abort and formatting that any tool has.
  const executor = Executor.create({
    tools: [{ name: tool.name, execute, timeout: tool.timeout ?? Infinity }],
    maxResultChars: Infinity,
    hooks: { onError: (error) => onError(error) },
  });

  const cancel = new AbortController();
  const look = (): unknown => isCancelled().then((yes) => yes && cancel.abort(), onError);
  const poll = setInterval(look, CANCEL_POLL_MS);
  const stop = signal ? AbortSignal.any([signal, cancel.signal]) : cancel.signal;
  const results = await executor
    .execute([{ name: tool.name }], { signal: stop })
    .finally(() => clearInterval(poll));

  const result = results[0] as ToolResult;
  const { status, content, output, error } = result;
  if (status === 'success') return { result: asJson(output, content) };
  if (cancel.signal.aborted && status !== 'error') throw new UnrecoverableError(CANCELLED);
  const reason = errorMessageOf(result);
  if (status !== 'error') throw new UnrecoverableError(reason);
  throw error instanceof Error && error.message ? error : new Error(reason);
}

/** The content keeps what `JSON.stringify` would drop or refuse: maps, sets, BigInts, cycles. */
function asJson(output: unknown, content: string): unknown {
  if (typeof output === 'bigint') return content;
  return typeof output === 'object' ? JSON.parse(content) : output;
}

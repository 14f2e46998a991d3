// The life of the executor that an adapter keeps for one run of its host.

import type {
  AsyncResults,
  Executor,
  ExecutorOptions,
  ToolOptions,
  ToolResult,
} from '../../index.js';

/** What an adapter takes beside an executor's options. */
export interface HostRunOptions<Context> {
  /** Gets each run's executor before its first call: to listen, cancel or settle. */
  onExecutor?: ((executor: Executor<Context>, context: Context) => void) | undefined;
  /**
   * Gets the background results, cancelled calls included, that a run ended too early to take.
   * Without it, `onError` gets them if any had finished.
   */
  onUndelivered?: ((undelivered: AsyncResults, context: Context) => unknown) | undefined;
}

type Timing = Pick<ToolOptions, 'blocking' | 'backgroundAfterMs'>;

export const mayLeaveBatch = ({ blocking, backgroundAfterMs }: Timing): boolean =>
  blocking === false || backgroundAfterMs !== undefined;

/** Overrides a tool's options where its result could not be delivered later. */
export const IN_FOREGROUND = { blocking: true, backgroundAfterMs: undefined } as const;

/**
 * Whether a hook's failure may be behind this result. The host would show it as the tool's
 * failure, so it has to wait until the batch has ended well.
 */
export const mayPrecedeFailure = ({ status }: ToolResult): boolean =>
  status === 'skipped' || status === 'withheld';

/** Stops everything, and gives what the model was never told. A second call gives nothing. */
export function drain<Context>(executor: Executor<Context>): AsyncResults | undefined {
  for (const { toolCallId } of executor.getPendingAsyncTools()) {
    executor.cancelAsyncTool(toolCallId);
  }
  const rest = executor.takeAsyncResults();
  executor.destroy();
  return rest;
}

/** Drains the executor into `onUndelivered`, after any results `taken` for the model in vain. */
export function endRun<Context>(
  executor: Executor<Context>,
  context: Context,
  options: Recipient<Context>,
  taken?: AsyncResults,
): void {
  for (const undelivered of [taken, drain(executor)]) {
    if (undelivered) handOver(undelivered, context, options);
  }
}

type Recipient<Context> = HostRunOptions<Context> & Pick<ExecutorOptions, 'hooks'>;

/** Gives results to `onUndelivered`, and to `onError` if that is missing or fails. */
export function handOver<Context>(
  undelivered: AsyncResults,
  context: Context,
  { onUndelivered = reportLoss, hooks }: Recipient<Context>,
): void {
  Promise.resolve()
    .then(() => onUndelivered(undelivered, context))
    .catch((error: unknown) => {
      if (!hooks?.onError) throw error;
      return hooks.onError(error, { phase: 'onUndelivered', results: undelivered.results });
    })
    .catch((error: unknown) => console.error('toolrun: error in onUndelivered:', error));
}

/** The default of `onUndelivered`. Its error may be logged, so it holds no output. */
function reportLoss({ results }: AsyncResults): void {
  const lost = results.filter(({ status }) => status !== 'cancelled');
  if (lost.length === 0) return;
  const names = lost.map(({ toolName }) => toolName).join(', ');
  throw new Error(
    `toolrun: a run ended before its model had the result of ${names}. ` +
      'To keep such results, pass onUndelivered, or for the AI SDK onTranscript.',
  );
}

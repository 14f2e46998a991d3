// The life of the executor that an adapter keeps for one run of its host.

import type { AsyncResults, Executor, ExecutorOptions, ToolOptions } from '../../index.js';

/** What an adapter takes beside an executor's options. */
export interface HostRunOptions<Context> {
  /** Gets each run's executor before its first call: to listen, cancel or settle. */
  onExecutor?: ((executor: Executor<Context>, context: Context) => void) | undefined;
  /** Gets the background results, cancelled calls included, that a run ended too early to take. */
  onUndelivered?: ((undelivered: AsyncResults, context: Context) => unknown) | undefined;
}

type Timing = Pick<ToolOptions, 'blocking' | 'backgroundAfterMs'>;

export const mayLeaveBatch = ({ blocking, backgroundAfterMs }: Timing): boolean =>
  blocking === false || backgroundAfterMs !== undefined;

/** Overrides a tool's options where its result could not be delivered later. */
export const IN_FOREGROUND = { blocking: true, backgroundAfterMs: undefined } as const;

/** Stops everything, and hands over what the model was never told. A second call does nothing. */
export function endRun<Context>(
  executor: Executor<Context>,
  context: Context,
  { onUndelivered, hooks }: HostRunOptions<Context> & Pick<ExecutorOptions, 'hooks'>,
): void {
  for (const { toolCallId } of executor.getPendingAsyncTools()) {
    executor.cancelAsyncTool(toolCallId);
  }
  const undelivered = executor.takeAsyncResults();
  executor.destroy();
  if (!undelivered) return;
  Promise.resolve()
    .then(() => onUndelivered?.(undelivered, context))
    .catch((error: unknown) => {
      if (!hooks?.onError) throw error;
      return hooks.onError(error, { phase: 'onUndelivered' });
    })
    .catch((error: unknown) => console.error('toolrun: error in onUndelivered:', error));
}

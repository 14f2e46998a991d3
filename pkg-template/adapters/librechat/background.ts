// Carries one run's background results to its model, through LibreChat's hooks.

import type { Executor } from '../../index.js';
import type { Graph, Hook, HookInputs, Registry } from './host.js';
import { toInjectedMessage } from './results.js';

/** The most that a timer takes. Each tool's own timeout is what bounds the wait. */
const NO_TIMEOUT = 2 ** 31 - 1;

/**
 * Whether a result that comes later can reach the agent that asked for it, and gets round nothing:
 * LibreChat's result hooks would see only the placeholder, and a paused run may never resume here.
 */
export function allowsBackground(graph: Graph): boolean {
  const { hookRegistry, runId, humanInTheLoop, agentContexts } = graph;
  const reviewed =
    hookRegistry?.hasHookFor('PostToolUse', runId) ||
    hookRegistry?.hasHookFor('PostToolUseFailure', runId);
  return !reviewed && !humanInTheLoop?.enabled && agentContexts.size === 1;
}

/**
 * Delivers results until the run is over, which it tells `end` of.
 * Gives the function that takes its hooks and listeners off again.
 */
export function deliverResults(
  executor: Executor,
  graph: Graph,
  registry: Registry,
  threadId: unknown,
  end: () => void,
): () => void {
  // Not session hooks, which another run with the same id would clear.
  const on = <Event extends keyof HookInputs>(
    event: Event,
    hook: Hook<Event>,
    timeout?: number,
  ) => {
    const forRun: Hook<Event> = (input, signal) =>
      input.runId === graph.runId ? hook(input, signal) : {};
    return registry.register(event, { hooks: [forRun], timeout });
  };
  // Runs that share a registry may also share an id, but never a message or a step.
  const isOwn = ({ messages }: { messages: unknown[] }): boolean =>
    messages.at(-1) === graph.getRunMessages()?.at(-1);

  const afterBatch: Hook<'PostToolBatch'> = ({ entries }) => {
    const own = entries.some(
      ({ toolUseId, stepId }) => stepId && graph.toolCallStepIds.get(toolUseId) === stepId,
    );
    const ready = own && executor.takeAsyncResults();
    return ready ? { injectedMessages: [toInjectedMessage(ready)] } : {};
  };

  const afterAnswer: Hook<'Stop'> = async (input, signal) => {
    const { autoContinue, maxContinuations } = executor.asyncTools;
    const { stopReason, continuationCount, continuationBudgetRemaining } = input;
    if (!isOwn(input)) return {};
    const mayContinue =
      autoContinue &&
      stopReason === undefined &&
      continuationBudgetRemaining > 0 &&
      continuationCount < maxContinuations;
    const ready = mayContinue && (await executor.waitForAsyncResults({ signal }).catch(() => {}));
    return ready ? { decision: 'block', injectedMessages: [toInjectedMessage(ready)] } : {};
  };

  // No hook tells of a run that another hook has halted, so look whenever a call ends.
  for (const type of ['async:tool:complete', 'async:tool:error', 'async:tool:timeout'] as const) {
    executor.on(type, () => graph.hookRegistry || end());
  }

  const signals = [graph.signal, graph.callerSignal];
  for (const signal of signals) signal?.addEventListener('abort', end);
  const removals = [
    on('PostToolBatch', afterBatch),
    on('Stop', afterAnswer, NO_TIMEOUT),
    on('StopFinalize', (input) => {
      if (isOwn(input) && !input.continuationPlanned) end();
      return {};
    }),
    on('StopFailure', (input) => {
      if (input.threadId === threadId) end();
      return {};
    }),
  ];
  return () => {
    for (const remove of removals) remove();
    for (const signal of signals) signal?.removeEventListener('abort', end);
  };
}

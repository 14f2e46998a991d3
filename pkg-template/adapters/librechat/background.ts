// Carries one run's background results to its model, through LibreChat's hooks.

import type { AsyncResults, Executor } from '../../index.js';
import { NO_TIMEOUT } from '../common/no-timeout.js';
import type { Graph, Hook, InjectedMessage, Registry } from './host.js';
import { toInjectedMessage } from './results.js';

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

export class Delivery {
  readonly #removals: (() => void)[];
  /** The results last given to LibreChat, which drops them if another hook then halts the run. */
  #offered: { results: AsyncResults; message: InjectedMessage } | undefined;

  constructor(
    private readonly executor: Executor,
    private readonly graph: Graph,
    registry: Registry,
    onAbort: () => void,
  ) {
    // Not session hooks, which another run with the same id would clear.
    this.#removals = [
      registry.register('PostToolBatch', { hooks: [this.#afterBatch] }),
      registry.register('Stop', { hooks: [this.#afterAnswer], timeout: NO_TIMEOUT }),
    ];
    for (const signal of [graph.signal, graph.callerSignal]) {
      signal?.addEventListener('abort', onAbort);
      this.#removals.push(() => signal?.removeEventListener('abort', onAbort));
    }
  }

  /** Takes the hooks off, and gives back the results that never reached the run's messages. */
  stop(): AsyncResults | undefined {
    for (const remove of this.#removals.splice(0)) remove();
    const offered = this.#offered;
    this.#offered = undefined;
    if (!offered) return undefined;
    const sent = JSON.stringify(offered.message.content);
    const messages = this.graph.getRunMessages() ?? [];
    const arrived = messages.some(({ content }) => JSON.stringify(content) === sent);
    return arrived ? undefined : offered.results;
  }

  // Runs that share a registry may also share an id, but never a step or a message.
  readonly #afterBatch: Hook<'PostToolBatch'> = ({ entries }) => {
    const isOwn = entries.some(
      ({ toolUseId, stepId }) => stepId && this.graph.toolCallStepIds.get(toolUseId) === stepId,
    );
    return isOwn ? this.#offer(this.executor.takeAsyncResults()) : {};
  };

  readonly #afterAnswer: Hook<'Stop'> = async (input, signal) => {
    const { messages, stopReason, continuationBudgetRemaining } = input;
    if (messages.at(-1) !== this.graph.getRunMessages()?.at(-1)) return {};
    if (stopReason !== undefined || continuationBudgetRemaining <= 0) return this.#offer(undefined);
    // The wait rejects only when the run is ended under it.
    const ready = await this.executor.waitForContinuation({ signal }).catch(() => undefined);
    return { ...this.#offer(ready), ...(ready && { decision: 'block' }) };
  };

  /** The model has been called since the last offer, so that one is forgotten. */
  #offer(results: AsyncResults | undefined): { injectedMessages?: InjectedMessage[] } {
    this.#offered = results && { results, message: toInjectedMessage(results) };
    return this.#offered ? { injectedMessages: [this.#offered.message] } : {};
  }
}

// `toolrun/librechat`: runs the tool calls of `@librechat/agents`.

import type { ToolDefinition } from '../../index.js';
import type { Batch, Graph } from './host.js';
import type { LibreChatOptions } from './options.js';
import { createExecutor, HostRun } from './run.js';

export type { LibreChatContext, LibreChatOptions } from './options.js';

/** The handler of `GraphEvents.ON_TOOL_EXECUTE`. */
export interface ToolExecuteHandler {
  /** Runs one batch. LibreChat calls it. */
  handle(event: string, batch: unknown, metadata?: unknown, graph?: Graph): Promise<void>;
  /** The tools, for the agent's option of the same name. */
  readonly toolDefinitions: ToolDefinition[];
  /** Stops a run's background calls now. Only a run that is left paused needs it. */
  end(run: { Graph: Graph | undefined }): void;
}

/**
 * Makes the handler to pass in `customHandlers`. One serves any number of runs, each with an
 * executor of its own. Throws, naming the field and the fix, if an option is wrong.
 */
export function createToolExecuteHandler(options: LibreChatOptions): ToolExecuteHandler {
  // Run ids are the application's, and may repeat between users.
  const runs = new WeakMap<object, HostRun>();
  return {
    toolDefinitions: createExecutor(options).definitions(),

    end: ({ Graph }) => Graph && runs.get(Graph.breakerAbort)?.end(),

    async handle(_event, data, _metadata, graph) {
      const batch = data as Batch;
      const { userId, agentId, configurable, metadata } = batch;
      const context = { userId, agentId, configurable, metadata };
      const key = graph?.breakerAbort ?? batch.executionContext ?? batch;
      let run = runs.get(key);
      try {
        // Eager execution goes on sending a turn's calls after one of them has failed the run.
        if (run?.failure) throw run.failure.error;
        if (!run || run.ended) run = new HostRun(options, graph, context);
        runs.set(key, run);
        await run.execute(batch, context);
      } catch (error) {
        // LibreChat swallows what a handler throws, and then waits for ever.
        batch.reject(error);
        run?.fail(error);
      }
    },
  };
}

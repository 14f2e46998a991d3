// An `Agent` behind one HTTP route, for any client of the AG-UI protocol.

import type { Agent, AgentResponse, AnyContext, RunOptions } from '../../index.js';
import type { AgUiEvent } from './events.js';
import { interruptOf } from './interrupt.js';
import { BadRequest, type RunRequest, readRequest } from './request.js';
import { sseResponse } from './sse.js';
import { Transcript } from './transcript.js';

/** The options of {@link agUiResponse}. */
export interface AgUiOptions<Context = AnyContext> extends RunOptions<Context> {
  /** Keeps the response open through background calls and their continuations. Default `true`. */
  untilIdle?: boolean | undefined;
  /**
   * Gets what a run failed with, and returns what the client is told. By default the error is
   * logged and the client gets a fixed text, since an error may hold keys or withheld output.
   */
  describeError?: ((error: unknown) => string) | undefined;
}

/**
 * Answers an AG-UI client's POST with the agent's events. The agent's own history is the truth:
 * only a new user message and decisions on approvals are taken from `body`.
 * Cancelling the response's body, as servers do on a disconnect, aborts the run.
 */
export function agUiResponse<Context>(
  agent: Agent<Context>,
  body: unknown,
  options: AgUiOptions<Context> = {},
): Response {
  let request: RunRequest;
  try {
    request = readRequest(body);
  } catch (error) {
    if (error instanceof BadRequest) return new Response(error.message, { status: 400 });
    throw error;
  }
  const { threadId, runId, steps } = request;
  const { context, untilIdle = true, describeError = logAndConceal } = options;

  return sseResponse(async (send, gone) => {
    const signal = options.signal ? AbortSignal.any([options.signal, gone]) : gone;
    const transcript = new Transcript(agent, send);
    const responses: AgentResponse[] = [];
    send({ type: 'RUN_STARTED', threadId, runId });
    try {
      for (const step of steps) {
        const lasts = untilIdle && step === steps.at(-1);
        for await (const event of agent.stream(step, { signal, context, untilIdle: lasts })) {
          transcript.add(event);
          if (event.type === 'execution:complete') responses.push(event.response);
        }
      }
      send(finished(request, responses));
    } catch (error) {
      if (signal.aborted)
        send({ type: 'RUN_ERROR', message: 'The run was aborted.', code: 'aborted' });
      else send({ type: 'RUN_ERROR', message: describeError(error) });
    }
  });
}

function finished({ threadId, runId }: RunRequest, responses: AgentResponse[]): AgUiEvent {
  const { status, pendingApprovals = [] } = responses.at(-1) ?? {};
  const interrupts = pendingApprovals.map((approval) => interruptOf(approval, runId));
  const sum = (count: string): number =>
    responses.reduce((total, { usage }) => total + (usage[count] ?? 0), 0);
  return {
    type: 'RUN_FINISHED',
    threadId,
    runId,
    outcome: interrupts.length > 0 ? { type: 'interrupt', interrupts } : { type: 'success' },
    result: { status },
    usage: [
      {
        inputTokens: sum('inputTokens'),
        outputTokens: sum('outputTokens'),
        totalTokens: sum('totalTokens'),
      },
    ],
  };
}

function logAndConceal(error: unknown): string {
  console.error('toolrun: the run failed:', error);
  return 'The run failed.';
}

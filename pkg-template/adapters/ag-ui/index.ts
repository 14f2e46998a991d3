// An `Agent` behind one HTTP route, for any client of the AG-UI protocol.

import type {
  Agent,
  AgentResponse,
  AnyContext,
  Arguments,
  Message,
  PendingApproval,
  RunOptions,
} from '../../index.js';
import { vetEdits } from './edits.js';
import type { AgUiEvent } from './events.js';
import { interruptOf } from './interrupt.js';
import { firstMissed } from './missed.js';
import { BadRequest, type RunRequest, readRequest } from './request.js';
import { concealing, type Show } from './shown.js';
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
  /**
   * Gives the arguments that the client is shown for an approval. By default they are those that
   * will run, with a note in place of each value that only the server knows, such as a key.
   */
  showArguments?: ((approval: PendingApproval) => Arguments) | undefined;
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
  const { threadId, runId, messages, steps } = request;
  const { context, untilIdle = true, describeError = logAndConceal } = options;
  const show = options.showArguments ?? concealing(agent);

  return sseResponse(async (send, gone) => {
    const signal = options.signal ? AbortSignal.any([options.signal, gone]) : gone;
    const transcript = new Transcript(agent, send);
    const responses: AgentResponse[] = [];
    // A continuation may be ahead of this request, and the history moves on before an event is read.
    const histories = new Map<string, readonly Message[]>();
    const stopNoting = agent.on('execution:start', ({ executionId }) => {
      histories.set(executionId, agent.messages);
    });
    send({ type: 'RUN_STARTED', threadId, runId });
    try {
      for (const step of steps) {
        const lasts = untilIdle && step === steps.at(-1);
        const input =
          typeof step === 'object' && 'resume' in step
            ? { resume: vetEdits(step.resume, agent, show) }
            : step;
        for await (const event of agent.stream(input, { signal, context, untilIdle: lasts })) {
          const history = histories.get(event.executionId);
          if (history) {
            stopNoting();
            histories.clear();
            transcript.catchUp(history, firstMissed(history, messages));
          }
          transcript.add(event);
          if (event.type === 'execution:complete') responses.push(event.response);
        }
      }
      send(finished(request, responses, show));
    } catch (error) {
      if (signal.aborted)
        send({ type: 'RUN_ERROR', message: 'The run was aborted.', code: 'aborted' });
      else send({ type: 'RUN_ERROR', message: describeError(error) });
    } finally {
      stopNoting();
    }
  });
}

function finished(
  { threadId, runId }: RunRequest,
  responses: AgentResponse[],
  show: Show,
): AgUiEvent {
  const { status, pendingApprovals = [] } = responses.at(-1) ?? {};
  const interrupts = pendingApprovals.map((approval) =>
    interruptOf({ ...approval, args: show(approval) }, runId),
  );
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

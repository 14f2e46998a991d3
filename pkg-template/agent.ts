import type { Decisions } from './bridge/hooks.js';
import { StoreBridge } from './bridge/store.js';
import { Conversation, connect } from './conversation.js';
import { EventStream } from './event-stream.js';
import { Execution } from './link/execution.js';
import { modelOf } from './models/connector.js';
import { refuse } from './setup/check.js';
import { userContent } from './setup/messages.js';
import type { Call } from './state/call.js';
import { givenOutcomes } from './state/given.js';
import type { AgentEvent, AgentEvents } from './types/events.js';
import type { Input, Message, MessageInput } from './types/model.js';
import type { AgentOptions, RunOptions, Snapshot, StreamOptions } from './types/options.js';
import type {
  AgentResponse,
  ApprovalDecision,
  PendingApproval,
  ToolExecuteResult,
  ToolResult,
} from './types/results.js';
import type { AnyContext } from './types/tools.js';
import { copy, isRecord } from './values/data.js';
import { Request } from './wasm/index.js';

/** Decisions on paused calls, by their ids. */
export type ApprovalDecisions = Readonly<Record<string, ApprovalDecision>>;

/** One conversation with a model that calls tools. */
export class Agent<Context = AnyContext> extends Conversation<Context, AgentEvents> {
  readonly #bridge: StoreBridge;

  private constructor(bridge: StoreBridge) {
    super(bridge, true);
    this.#bridge = bridge;
  }

  /** Makes an agent. Throws, naming the field and the fix, if an option is wrong. */
  static create<Context = AnyContext>(options: AgentOptions<Context>): Agent<Context> {
    const bridge = connect(StoreBridge, options, true);
    const { messages, snapshot } = options;
    bridge.model = modelOf(options);
    if (messages && snapshot !== undefined)
      refuse('options', 'may have messages or a snapshot, not both.');
    if (messages) bridge.history.prepare(messages)();
    if (snapshot !== undefined) bridge.restore(snapshot);
    return new Agent(bridge);
  }

  /** The history. It is frozen; {@link setMessages} replaces it. */
  get messages(): readonly Message[] {
    return this.#bridge.history.view();
  }

  /** Replaces the history, between runs. Throws unless its calls and results pair up. */
  setMessages(messages: readonly MessageInput[]): void {
    const adopt = this.#bridge.history.prepare(messages);
    this.#bridge.core.releaseHistory(this.#bridge);
    adopt(this.#bridge.pendingCalls().map(({ toolCallId }) => toolCallId));
  }

  /** Sends the user's input, and resolves when no blocking work is left. It waits its turn. */
  run(input: Input, options?: RunOptions<Context>): Promise<AgentResponse> {
    return this.request(Request.Run, options, () => userContent(input, 'input'));
  }

  /** Goes on from the history: after a pause, with these decisions, or after a failed model call. */
  resume(decisions: ApprovalDecisions = {}, options?: RunOptions<Context>): Promise<AgentResponse> {
    return this.request(Request.Resume, options, () => decisionsOf(decisions));
  }

  /** Delivers the queued background results, and any given, which replace calls of the same id. */
  continueWithAsyncResults(
    results?: readonly (ToolResult | ToolExecuteResult)[],
    options?: RunOptions<Context>,
  ): Promise<AgentResponse> {
    return this.request(Request.Continue, options, (execution) =>
      givenOutcomes(results ?? [], execution, this.#bridge),
    );
  }

  /**
   * {@link run}, or {@link resume}, as its events. The stream throws what the run would reject
   * with, and leaving it early aborts the run.
   */
  stream(
    input: Input | { resume: ApprovalDecisions },
    options?: StreamOptions<Context>,
  ): AsyncIterableIterator<AgentEvent, undefined> {
    const resuming = isRecord(input) && 'resume' in input;
    const argument = resuming ? decisionsOf(input.resume) : userContent(input, 'input');
    const execution = new Execution(options);
    const stream = new EventStream(() => {
      untap();
      execution.abort(new DOMException('The stream was left', 'AbortError'));
    });
    // Until its turn comes, the events are another run's.
    let mine = false;
    const untap = this.#bridge.emitter.tap((event) => {
      const own = event?.executionId === execution.id;
      mine ||= own;
      if (event && mine) stream.push(event);
      if (own && event.type === 'execution:error') mine = false;
      if (own && event.type === 'execution:complete') mine = !!options?.untilIdle;
    });
    this.#bridge
      .request(execution, resuming ? Request.Resume : Request.Run, argument, options?.untilIdle)
      .then(
        () => stream.end(),
        (error: unknown) => stream.end({ error }),
      );
    return stream;
  }

  /** Watches every event from now until the signal fires or the agent is destroyed. */
  events(options?: Pick<RunOptions, 'signal'>): AsyncIterableIterator<AgentEvent, undefined> {
    const signal = options?.signal;
    const end = (): void => stream.end();
    const stream = new EventStream(() => {
      untap();
      signal?.removeEventListener('abort', end);
    });
    const untap = this.#bridge.emitter.tap((event) => (event ? stream.push(event) : end()));
    if (signal?.aborted || this.#bridge.emitter.closed) end();
    else signal?.addEventListener('abort', end);
    return stream;
  }

  /**
   * Resolves to the last response once nothing is running and no continuation is due.
   * Rejects if a continuation fails.
   */
  idle(): Promise<AgentResponse | undefined> {
    return this.request(Request.Idle, undefined);
  }

  /** Aborts whatever run or continuation is under way, and cancels the calls that it started. */
  abort(reason: unknown = new DOMException('The run was aborted', 'AbortError')): void {
    this.#bridge.abort(undefined, reason);
  }

  /** The calls that wait for a decision. */
  getPendingApprovals(): PendingApproval[] {
    const calls: Call[] = this.#bridge.core.approvals(this.#bridge) ?? [];
    return calls.map((call) => call.describe());
  }

  /** The conversation as plain JSON, at any moment. `Agent.create({ snapshot })` goes on from it. */
  snapshot(): Snapshot {
    return this.#bridge.snapshot();
  }
}

function decisionsOf(decisions: unknown): Decisions {
  if (!isRecord(decisions)) refuse('decisions', 'must be an object of decisions by call id.');
  if (typeof decisions.approved === 'boolean')
    refuse('decisions', 'go by call id: { [toolCallId]: { approved } }.');
  return new Map(Object.entries(copy(decisions as ApprovalDecisions)));
}

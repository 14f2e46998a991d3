import type { AgentResponse, ToolResult } from './results.js';
import type { Arguments } from './tools.js';

/** What every event carries. */
export interface EventBase {
  /** The run that started the call, or the continuation's own id. */
  executionId: string;
  /** As `Date.now()` read then. */
  timestamp: number;
}

type CallRef = { toolCallId: string; toolName: string };
type CallWithArgs = CallRef & { args: Arguments };
type Delivered = { results: CallRef[]; message: string };

/** The events of both `Executor` and `Agent`, and what each carries. */
export interface ToolEvents {
  /** A call's arguments have been read. */
  'tool:call': CallWithArgs;
  /** A call waits for approval. */
  'tool:approval': CallWithArgs;
  /** A call's tool starts. */
  'tool:start': CallWithArgs;
  /** A tool has called `ctx.progress`. */
  'tool:progress': CallRef & { data: unknown };
  /** A call has its result, or its placeholder. Once for each call. */
  'tool:result': CallRef & { result: ToolResult };
  /** A call has moved to the background. */
  'async:tool:started': CallWithArgs;
  /** A background call has succeeded. `result` is its tool's output. */
  'async:tool:complete': CallRef & { result: unknown; duration: number };
  /** A background call has failed. */
  'async:tool:error': CallRef & { error: Error; duration: number };
  /** A background call has used up `timeout` milliseconds. */
  'async:tool:timeout': CallRef & { timeout: number };
  /** A background call has been cancelled. */
  'async:tool:cancelled': CallRef;
}

/** The events of an `Agent`, and what each carries. */
export interface AgentEvents extends ToolEvents {
  /** A run or a continuation has its turn. */
  'execution:start': unknown;
  /** A run or a continuation has ended. */
  'execution:complete': { response: AgentResponse };
  /** A run or a continuation has failed, or been aborted. */
  'execution:error': { error: unknown };
  /** The model has written more of its answer. */
  'text:delta': { text: string };
  /** The model has written more of its reasoning. */
  'reasoning:delta': { text: string };
  /** The model has begun to stream a call. */
  'tool:call:start': CallRef;
  /** The model has streamed more of a call's arguments. */
  'tool:call:delta': { toolCallId: string; delta: string };
  /** A continuation opens with these background results. */
  'async:continuation:start': Delivered;
  /** Background results go in before the run's model call of this number. */
  'async:results:injected': Delivered & { iteration: number };
  /** Results stay queued, after this many continuations in a row. */
  'async:continuation:limit': { continuations: number };
}

/** One event of an agent's, with its type. */
export type AgentEvent = {
  [Type in keyof AgentEvents]: { type: Type } & AgentEvents[Type] & EventBase;
}[keyof AgentEvents];

/** Hears of one type of event. It is never awaited, and what it throws goes to `onError`. */
export type Listener<Payload> = (payload: Payload & EventBase) => unknown;

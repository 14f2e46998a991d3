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
  'tool:call': CallWithArgs;
  'tool:approval': CallWithArgs;
  'tool:start': CallWithArgs;
  'tool:progress': CallRef & { data: unknown };
  'tool:result': CallRef & { result: ToolResult };
  'async:tool:started': CallWithArgs;
  'async:tool:complete': CallRef & { result: unknown; duration: number };
  'async:tool:error': CallRef & { error: Error; duration: number };
  'async:tool:timeout': CallRef & { timeout: number };
  'async:tool:cancelled': CallRef;
}

/** The events of an `Agent`, and what each carries. */
export interface AgentEvents extends ToolEvents {
  'execution:start': unknown;
  'execution:complete': { response: AgentResponse };
  'execution:error': { error: unknown };
  'text:delta': { text: string };
  'reasoning:delta': { text: string };
  'tool:call:start': CallRef;
  'tool:call:delta': { toolCallId: string; delta: string };
  'async:continuation:start': Delivered;
  'async:results:injected': Delivered & { iteration: number };
  'async:continuation:limit': { continuations: number };
}

/** One event of an agent's, with its type. */
export type AgentEvent = {
  [Type in keyof AgentEvents]: { type: Type } & AgentEvents[Type] & EventBase;
}[keyof AgentEvents];

/** Hears of one type of event. It is never awaited, and what it throws goes to `onError`. */
export type Listener<Payload> = (payload: Payload & EventBase) => unknown;

import type { AnyContext, Arguments } from './tools.js';

/** How a call ended. `running` is the placeholder of a call that moved to the background. */
export type Status =
  'success' | 'error' | 'timeout' | 'denied' | 'cancelled' | 'skipped' | 'withheld' | 'running';

/** An image or a file. Text `data` is base64, a data URL or an http(s) URL. */
export interface Media {
  mediaType: string;
  data: string | Uint8Array;
}

/** One call's result. */
export interface ToolResult {
  toolCallId: string;
  toolName: string;
  status: Status;
  /** What the model sees: never empty, and always well-formed Unicode. */
  content: string;
  /** What the tool returned: the same reference, never truncated. */
  output?: unknown;
  /** What the tool threw: the same reference. */
  error?: unknown;
  /** What `toModelOutput` gave beside the text. */
  media?: Media[];
  /** Milliseconds from the tool's start. */
  duration: number;
}

/** What a host says of one call that it ran. */
export interface ToolExecuteResult {
  toolCallId: string;
  status: 'success' | 'error';
  /** The tool's output, which is formatted like any other. */
  content: unknown;
  /** What the model is told after `Error: `. */
  errorMessage?: string | undefined;
}

/** Calls for the host to run. */
export interface ToolExecuteBatchRequest<Context = AnyContext> {
  toolCalls: { id: string; name: string; args: Arguments }[];
  /** Ends the request. These results are the ones that the model gets. */
  resolve(results: readonly ToolExecuteResult[]): void;
  /** Fails the batch, as a hook that throws does. */
  reject(error: unknown): void;
  /** Emits one result ahead of `resolve`. Absent where a hook or an approval could change it. */
  onResult?(result: ToolExecuteResult): void;
  /** Fires when no call waits for the request any more. */
  signal: AbortSignal;
  context: Context;
}

/** A background call that is running, or whose result the model has not had yet. */
export interface PendingAsyncTool {
  toolCallId: string;
  toolName: string;
  args: Arguments;
  /** As `Date.now()` read then. */
  startTime: number;
  status: 'running' | 'completed' | 'failed' | 'timeout' | 'cancelled';
  /** The tool's output. */
  result?: unknown;
  /** Why it failed or timed out. */
  error?: Error;
  /** What the tool passed to `ctx.defer`. */
  data?: unknown;
}

/** Background results, and the user message that carries them to the model. */
export interface AsyncResults {
  message: string;
  results: ToolResult[];
}

/** The outcome of a deferred call. */
export type Settlement = { result: unknown } | { error: unknown };

/** A call that waits for a decision. */
export interface PendingApproval {
  toolCallId: string;
  toolName: string;
  args: Arguments;
}

/** The answer to a call that needs approval. Anything but `approved: true` denies it. */
export interface ApprovalDecision {
  approved: boolean;
  /** Arguments to run in place of the model's. They are validated again. */
  args?: Arguments | undefined;
  /** Passes `args` through `onBeforeToolCall` too, for an approver who may not overrule it. */
  recheck?: boolean | undefined;
  /** Why it was denied. The model is told. */
  reason?: string | undefined;
}

/** Token counts. Any other number that a model reports is summed too. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
  [count: string]: number;
}

/** How a run ended. */
export type AgentResponse = FinishedResponse | PausedResponse;

interface BaseResponse {
  /** The text of the last turn. */
  output_text: string;
  /** Summed over the run. */
  usage: Usage;
  /** The background calls that are running or undelivered, if any. */
  pendingAsyncTools?: Pick<PendingAsyncTool, 'toolCallId' | 'toolName' | 'startTime' | 'status'>[];
}

interface FinishedResponse extends BaseResponse {
  /** `incomplete` means that the model was cut off. */
  status: 'completed' | 'incomplete' | 'max_iterations';
  pendingApprovals?: undefined;
}

interface PausedResponse extends BaseResponse {
  status: 'needs_approval';
  /** The calls to decide on with `resume`. */
  pendingApprovals: PendingApproval[];
}

import type {
  Connector,
  LanguageModel,
  Message,
  MessageInput,
  Model,
  ToolChoice,
} from './model.js';
import type {
  ApprovalDecision,
  Status,
  ToolExecuteBatchRequest,
  ToolResult,
  Usage,
} from './results.js';
import type { AnyContext, AnyTool, Arguments, Awaitable } from './tools.js';

/** How background calls run, and when their results reach the model. */
export interface AsyncToolConfig {
  /** Whether an idle agent goes back to the model by itself. Default `true`. */
  autoContinue?: boolean;
  /** How long the first result waits for others to share its delivery. Default 500. */
  batchWindowMs?: number;
  /** Milliseconds for each attempt of a background tool. Default 300000. */
  asyncTimeout?: number;
  /** How many background calls run at once. Default `Infinity`. */
  concurrency?: number;
  /** Automatic continuations in a row with no user input. Default 25. */
  maxContinuations?: number;
}

/** The call that a hook is asked about. */
export interface HookCall<Context = AnyContext> {
  toolCallId: string;
  toolName: string;
  args: Arguments;
  context: Context;
}

/** A call that waits for a decision. */
export interface ApprovalRequest<Context = AnyContext> extends HookCall<Context> {
  /** Fires if the call is stopped first, as a cue to close the prompt. */
  readonly signal: AbortSignal;
}

/** A call whose tool ran, and how that went. */
export interface FinishedCall<Context = AnyContext> extends HookCall<Context> {
  /** Whether the tool returned. */
  ok: boolean;
  status: Status;
  /** What the tool returned, if it did. */
  result: unknown;
  /** What the tool threw, or an `Error` that says how else it ended. */
  error: unknown;
  duration: number;
}

/** Where an error given to `onError` came from. */
export interface ErrorInfo {
  /** The callback that threw, or `format`, `listener` or `model`. */
  phase: string;
  /** The call that it concerns, if one. */
  toolCallId?: string;
  /** Every result of the batch that the error failed, or those that an adapter could not deliver. */
  results?: ToolResult[];
}

/** What a hook gives: an answer, or nothing, now or later. */
// biome-ignore lint/suspicious/noConfusingVoidType: a hook that returns nothing has to fit
type Optional<T> = Awaitable<T | undefined | void>;

/** Code around each call. A hook that throws fails the batch, and never becomes a tool's error. */
export interface Hooks<Context = AnyContext> {
  /** May change the arguments, deny the call, or give its result in place of running it. */
  onBeforeToolCall?(
    call: HookCall<Context>,
  ): Optional<{ args?: Arguments; deny?: string; result?: unknown }>;
  /** Decides on a call that needs approval. */
  onApproval?(call: ApprovalRequest<Context>): Optional<ApprovalDecision>;
  /** Runs once for each call whose tool ran. May replace the output, or the error's message. */
  onAfterToolCall?(call: FinishedCall<Context>): Optional<{ result?: unknown }>;
  /** Hears of every failure that is not a tool's own. */
  onError?(error: unknown, info: ErrorInfo): unknown;
}

/** What the hook before a model call may change, for that one call. */
export interface ModelCallOverrides {
  messages?: readonly Message[];
  instructions?: string;
  /** The names of the tools that the model is told of. */
  activeTools?: readonly string[];
  toolChoice?: ToolChoice;
}

/** An agent's hooks. */
export interface AgentHooks<Context = AnyContext> extends Hooks<Context> {
  /** Runs before each model call. `iteration` counts this run's calls from 0. */
  onBeforeModelCall?(call: {
    messages: Message[];
    usage: Usage;
    iteration: number;
    context: Context;
  }): Optional<ModelCallOverrides>;
}

/** Gets each result as its call settles. If it throws, the result is offered once more. */
export type OnResult = (result: ToolResult) => unknown;

/** The options of `Executor.create`. */
export interface ExecutorOptions<Context = AnyContext> {
  tools?: readonly AnyTool<Context>[] | undefined;
  hooks?: Hooks<Context> | undefined;
  asyncTools?: AsyncToolConfig | undefined;
  onResult?: OnResult | undefined;
  /** Runs the tools that have no `execute`. */
  onToolExecute?: ((request: ToolExecuteBatchRequest<Context>) => unknown) | undefined;
  /** How many blocking calls run at once. Default `Infinity`. */
  concurrency?: number | undefined;
  /** Milliseconds for each attempt of a blocking tool. Default 300000. */
  timeout?: number | undefined;
  /** The longest content that the model is shown. Default 100000. */
  maxResultChars?: number | undefined;
}

/** The options of `Agent.create`. */
export interface AgentOptions<Context = AnyContext> extends ExecutorOptions<Context> {
  /** Where a `model` id is looked up. */
  connector?: Connector | undefined;
  /** An id if there is a `connector`, and otherwise the model itself. */
  model: string | LanguageModel | Model;
  /** Settings for an AI SDK model: `temperature`, `maxOutputTokens`, `providerOptions`… */
  modelOptions?: Record<string, unknown> | undefined;
  /** The system prompt. */
  instructions?: string | undefined;
  hooks?: AgentHooks<Context> | undefined;
  /** How many model calls one run may make. Default 50. */
  maxIterations?: number | undefined;
  /** The history to start from. */
  messages?: readonly MessageInput[] | undefined;
  /** A conversation to go on with: a snapshot, or its JSON text. */
  snapshot?: Snapshot | string | undefined;
  /** Stores the conversation. Awaited before any tool starts, and after each change. */
  onCheckpoint?: ((snapshot: Snapshot) => unknown) | undefined;
}

/** The options of anything that starts work. */
export interface RunOptions<Context = AnyContext> {
  signal?: AbortSignal | undefined;
  /** Passed to tools and hooks, untouched. */
  context?: Context;
}

/** The options of `executor.execute`. */
export interface ExecuteOptions<Context = AnyContext> extends RunOptions<Context> {
  /** Replaces the `onResult` given to `create`. */
  onResult?: OnResult | undefined;
}

/** The options of `agent.stream`. */
export interface StreamOptions<Context = AnyContext> extends RunOptions<Context> {
  /** Lasts through background calls and their continuations. */
  untilIdle?: boolean | undefined;
}

/** A conversation as plain JSON. Store it whole. */
export interface Snapshot {
  version: number;
  /** Rises by one with each checkpoint. */
  revision: number;
  messages: Message[];
  [field: string]: unknown;
}

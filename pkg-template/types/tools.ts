// For `Symbol.dispose`, whatever `lib` the program that imports these types has chosen.
/// <reference lib="esnext.disposable" preserve="true" />

import type { HookCall } from './options.js';
import type { Media } from './results.js';

/** A value, or a promise of one. */
export type Awaitable<T> = T | PromiseLike<T>;

/** Arguments that only a JSON Schema describes, which the compiler cannot read. */
// biome-ignore lint/suspicious/noExplicitAny: `args.path` has to compile without a cast
export type Arguments = Record<string, any>;

/** The type of `context` where the program has not named one. */
// biome-ignore lint/suspicious/noExplicitAny: lets tools that name one share a list with others
export type AnyContext = any;

/** A JSON Schema of an object. */
export type JsonSchema = Record<string, unknown>;

/** A [Standard Schema](https://standardschema.dev), such as zod's or arktype's. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly version: 1;
    readonly vendor: string;
    readonly validate: (value: unknown) => unknown;
    readonly types?: { readonly output: Output } | undefined;
  };
}

/** What a tool gets beside its arguments. */
export interface ToolContext<Context = AnyContext> {
  toolCallId: string;
  toolName: string;
  /** Fires on a timeout (a `TimeoutError`), a cancel (an `AbortError`) or an abort (its reason). */
  signal: AbortSignal;
  /** The value that the caller passed, untouched. */
  context: Context;
  /** Random, and the same for each retry of this call. */
  idempotencyKey: string;
  /** Emits `tool:progress`. The model does not see it. */
  progress(data: unknown): void;
  /** Return this to leave the call running until `settle`. `data` must be JSON. */
  defer(data?: unknown): Deferred;
}

/** What {@link ToolContext.defer} gives, for the tool to return. */
export interface Deferred {
  readonly data: unknown;
}

/** What the model sees of an output. */
export type ModelOutput = string | { text?: string; media?: Media[] };

/** How a tool's calls are run. */
export interface ToolOptions<Args = Arguments, Context = AnyContext, Output = AnyContext> {
  /** `false` runs it in the background: the model gets a placeholder now and the result later. */
  blocking?: boolean;
  /** Blocks this long, and then goes on in the background. */
  backgroundAfterMs?: number;
  /** Milliseconds for each attempt, from the tool's own start. `Infinity` turns it off. */
  timeout?: number;
  /** Total attempts after a throw, with a delay that doubles. A timeout is never retried. */
  retry?: { attempts: number; delayMs?: number };
  /** Calls that share a key run one at a time, in call order. */
  lock?: LockKeys | Bivariant<[args: Args], LockKeys | undefined>;
  /** Whether a person must approve a call first. */
  needsApproval?: boolean | Bivariant<[args: Args, ctx: ToolContext<Context>], Awaitable<boolean>>;
  /** May start while the model is still streaming. Only for tools without side effects. */
  eager?: boolean;
  /** Turns the tool's output into what the model sees. */
  toModelOutput?(output: Output, call: HookCall<Context>): Awaitable<ModelOutput>;
}

/** One lock's key, or several. */
export type LockKeys = string | readonly string[];

/** A function that, like a method, lets a tool with narrow arguments sit in a list of any tools. */
type Bivariant<Parameters extends unknown[], Result> = {
  method(...parameters: Parameters): Result;
}['method'];

/** A tool. Only `name` is required. */
export interface Tool<Args = Arguments, Context = AnyContext, Output = AnyContext>
  extends ToolOptions<Args, Context, Output> {
  name: string;
  description?: string | undefined;
  /** A Standard Schema or a JSON Schema. Without one, any object is accepted. */
  parameters?: StandardSchema<Args> | (object & { '~standard'?: never }) | JsonSchemaOnly;
  /** Runs a call. Without it, `onToolExecute` does. */
  execute?(args: Args, ctx: ToolContext<Context>): Awaitable<Output | Deferred>;
}

type JsonSchemaOnly = JsonSchema & { '~standard'?: never };

/** A tool in OpenAI's nested spelling, with its options beside `blocking`. */
export interface ToolFunction<Args = Arguments, Context = AnyContext, Output = AnyContext>
  extends Pick<Tool<Args, Context, Output>, 'execute'> {
  definition: ToolOptions<Args, Context, Output> & {
    type: 'function';
    /** `strict` is accepted, and not sent to the provider. */
    function: Pick<Tool<Args>, 'name' | 'description' | 'parameters'> & { strict?: boolean | null };
  };
}

/** A tool in either spelling, whatever its arguments. */
export type AnyTool<Context = AnyContext> =
  Tool<AnyContext, Context> | ToolFunction<AnyContext, Context>;

/** A tool as a model is told of it. */
export interface ToolDefinition {
  name: string;
  description?: string;
  parameters: JsonSchema & { type: 'object' };
}

/** A call as a model made it. Arguments are JSON text or an object. */
export type ToolCall =
  | { id?: string | undefined; name: string; arguments?: unknown }
  | { id?: string | undefined; function: { name: string; arguments?: unknown } }
  | { toolCallId: string; toolName: string; input?: unknown }
  | { call_id: string; name: string; arguments?: unknown }
  | { id?: string | undefined; name: string; input?: unknown }
  | { id?: string | undefined; name: string; args?: unknown };

// Puts an executor between one run of `chat()` and its tools.

import {
  type AnyTool,
  convertSchemaToJsonSchema,
  DISCOVERY_TOOL_NAME,
  parseWithStandardSchema,
} from '@tanstack/ai';
import type { AsyncResults, Executor, Tool, ToolResult } from '../../index.js';
import { isFailure } from '../../wire/status.js';
import { gather } from '../common/gather.js';
import { endRun } from '../common/host-run.js';
import { executorOf } from '../common/options.js';
import { argumentsOf } from './arguments.js';
import { type CallContext, Extras } from './extras.js';
import type { TanStackOptions } from './options.js';
import { errorOf, outputOf } from './results.js';

type MarkedContext = CallContext & { [INSIDE]?: ChatTools };

/** Marks a call that is already in the executor: other middleware may wrap our wrapper. */
const INSIDE = Symbol('toolrun');

/** `chat()`'s own machinery, whose return values only it can read. */
const isBuiltIn = (tool: AnyTool): boolean =>
  tool.name === DISCOVERY_TOOL_NAME || Symbol.for('tanstack.ai.subagentTool') in tool;

export class ChatTools {
  readonly executor: Executor;
  readonly extras = new Extras();
  /** The result that each of this turn's calls gave `chat()`, or the hook's error in its place. */
  readonly outcomes = new Map<string, { result?: ToolResult; hookError?: unknown }>();
  readonly #run: ReturnType<typeof gather>;
  readonly #tools = new Map<string, Tool>();
  readonly #wrappers = new WeakSet<object>();
  readonly #contexts = new Map<string, CallContext>();

  constructor(
    private readonly options: TanStackOptions,
    private readonly context: unknown,
  ) {
    // A shortened result is text, in which other middleware would not find the fields to redact.
    const { maxResultChars = Number.POSITIVE_INFINITY } = options;
    this.executor = executorOf({ ...options, tools: [], maxResultChars });
    this.executor.on('async:tool:started', ({ toolCallId }) => {
      this.extras.inBackground.add(toolCallId);
    });
    this.#run = gather(this.executor, options.onResult);
    options.onExecutor?.(this.executor, context);
  }

  /** Wraps the server tools. `chat()` offers them again before each model call. */
  wrap(tools: readonly AnyTool[]): AnyTool[] {
    this.outcomes.clear();
    const wrapped = tools.map((tool) =>
      !tool.execute || this.#wrappers.has(tool.execute) || isBuiltIn(tool)
        ? tool
        : this.#wrap(tool),
    );
    this.executor.setTools([...this.#tools.values()]);
    return wrapped;
  }

  /** `chat()` takes a throw from `execute` as the tool's, and one from a middleware as its own. */
  rethrowHookError(toolCallId: string): void {
    const outcome = this.outcomes.get(toolCallId);
    if (outcome && !outcome.result) throw outcome.hookError;
  }

  /** Stops the run's tools. `taken` is what was meant for a model call that will not come. */
  end(taken?: AsyncResults): void {
    endRun(this.executor, this.context, this.options, taken);
  }

  #wrap(tool: AnyTool): AnyTool {
    const { name, outputSchema } = tool;
    refuseMisspelt(name, this.options.tools ?? {});
    const { parameters, pack } = argumentsOf(tool, this.options.hooks);
    const invoke = async (input: unknown, context: unknown): Promise<unknown> =>
      parseWithStandardSchema(outputSchema, await tool.execute?.(input, context));

    this.#tools.set(name, {
      ...this.options.tools?.[name],
      name,
      parameters,
      execute: (args, { toolCallId, signal }) =>
        invoke(args, { ...this.#contexts.get(toolCallId), abortSignal: signal, [INSIDE]: this }),
    });
    const execute = (input: unknown, context: MarkedContext): Promise<unknown> =>
      context[INSIDE] === this ? invoke(input, context) : this.#call(name, pack(input), context);
    this.#wrappers.add(execute);
    // `chat()` only describes a JSON Schema. It would hold a placeholder to any other kind.
    return { ...tool, execute, outputSchema: convertSchemaToJsonSchema(outputSchema) };
  }

  async #call(name: string, args: unknown, context: CallContext): Promise<unknown> {
    const { toolCallId: id, abortSignal: signal } = context;
    this.#contexts.set(id, this.extras.redirect(context));
    const call = { id, name, arguments: args };
    const result = await this.#run(call, { signal, context: this.context }).catch((hookError) => {
      this.outcomes.set(id, { hookError });
      throw hookError;
    });
    this.outcomes.set(id, { result });
    const metadata = result.status !== 'running' && this.extras.takeMetadata(id);
    if (metadata) context.setResultMetadata(metadata);
    // Only an abort hands on a withheld result, which a cache must not take for the tool's answer.
    if (isFailure(result.status) || result.status === 'withheld') throw errorOf(result);
    return outputOf(result);
  }
}

/**
 * Options may name tools that a request lacks, since tools can appear later. But `send_mail` for
 * `sendMail` is a slip, and would drop that tool's lock or approval in silence.
 */
function refuseMisspelt(name: string, configured: object): void {
  if (Object.hasOwn(configured, name)) return;
  const letters = (text: string): string => text.toLowerCase().replace(/[_\s-]/g, '');
  const slip = Object.keys(configured).find((key) => letters(key) === letters(name));
  if (slip)
    throw new TypeError(`toolrun: options.tools.${slip} is not a tool. Did you mean ${name}?`);
}

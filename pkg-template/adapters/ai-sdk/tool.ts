// One of the SDK's tools, with toolrun between the SDK and its `execute`.

import { asSchema, type JSONValue, type ToolExecutionOptions } from 'ai';
import type { Arguments, Tool, ToolContext, ToolOptions, ToolResult } from '../../index.js';
import { isFailure } from '../../wire/status.js';
import { editsSchema, Validated } from '../common/validated.js';
import type { Batches } from './batches.js';
import { fromSdkOutput, type SdkOutput, sdkValueOf, ToolCallError, toSdkOutput } from './output.js';
import type { RunnableTool } from './types.js';

type Shown = { output: unknown; shown: SdkOutput };

export class WrappedTool {
  /** What the SDK gave each call, by its id. */
  readonly #given = new Map<string, ToolExecutionOptions<unknown>>();
  /** What the tool's own `toModelOutput` made of each output. */
  readonly #own: (Shown & { toolCallId: string; length: number })[] = [];
  /** What the model is to see of each output that the SDK was given. */
  readonly #shown: (Shown & { toolCallId: string })[] = [];

  constructor(
    readonly name: string,
    private readonly tool: RunnableTool,
  ) {}

  /** The tool that the executor runs. */
  inner(options: ToolOptions | undefined): Tool {
    const { toModelOutput, type } = this.tool;
    return {
      // A provider's own tool needs its output back as JSON, and not as text.
      ...((toModelOutput || type === 'provider') && {
        toModelOutput: async (output, { toolCallId, args }) => {
          const shown = await this.#ownOutput({ toolCallId, input: args, output });
          const plain = fromSdkOutput(shown);
          this.#own.push({ toolCallId, output, shown, length: plain.text.length });
          return plain;
        },
      }),
      ...options,
      name: this.name,
      parameters: editsSchema((value) => this.#validate(value)),
      execute: (args, ctx) => this.#execute(args, ctx),
    };
  }

  /** The tool that the SDK runs. */
  outer(batches: Batches): RunnableTool {
    return {
      ...this.tool,
      execute: async (input: unknown, given: ToolExecutionOptions<unknown>) => {
        const id = given.toolCallId;
        this.#given.set(id, given);
        const call = { id, name: this.name, arguments: new Validated(input) };
        return this.#handOver(await batches.run(call));
      },
      // An output that is not known here comes from a stream transform.
      toModelOutput: (call: Call) => find(this.#shown, call)?.shown ?? this.#ownOutput(call),
    } as RunnableTool;
  }

  #handOver(result: ToolResult): unknown {
    if (isFailure(result.status)) throw new ToolCallError(result);
    const { toolCallId, content } = result;
    const output = sdkValueOf(result);
    const own = find(this.#own, { toolCallId, output });
    // Unless it was too long, the tool's own form is kept, with whatever it tells the provider.
    const shown = own && own.length <= content.length ? own.shown : toSdkOutput(result);
    this.#shown.push({ toolCallId, output, shown });
    return output;
  }

  async #execute(args: Arguments, ctx: ToolContext): Promise<unknown> {
    const given = this.#given.get(ctx.toolCallId) as ToolExecutionOptions<unknown>;
    const abortSignal = AbortSignal.any([given.abortSignal ?? [], ctx.signal].flat());
    abortSignal.throwIfAborted();
    const outcome = this.tool.execute(args, { ...given, abortSignal });
    if (!outcome?.[Symbol.asyncIterator]) return outcome;
    let last: unknown;
    for await (last of outcome) abortSignal.throwIfAborted();
    return last;
  }

  async #validate(value: unknown): Promise<unknown> {
    const verdict = await asSchema(this.tool.inputSchema).validate?.(value);
    if (!verdict) return { value };
    return verdict.success ? { value: verdict.value } : { issues: [verdict.error] };
  }

  async #ownOutput(call: Call): Promise<SdkOutput> {
    const { output } = call;
    if (this.tool.toModelOutput) return this.tool.toModelOutput(call);
    if (typeof output === 'string') return { type: 'text', value: output };
    return { type: 'json', value: (output ?? null) as JSONValue };
  }
}

type Call = { toolCallId: string; input: unknown; output: unknown };

/** By the output too, since a model may repeat an id. */
function find<T extends Omit<Call, 'input'>>(list: T[], call: Omit<Call, 'input'>): T | undefined {
  return list.findLast(
    ({ toolCallId, output }) => toolCallId === call.toolCallId && Object.is(output, call.output),
  );
}

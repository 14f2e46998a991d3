// What a tool gives beside its result: events and result metadata. `chat()` stops collecting them
// once it has the placeholder, and would send the metadata so far past every other middleware.

import {
  type AnyTool,
  type ChatMiddlewareContext,
  type ToolExecutionContext,
  validateWithStandardSchema,
} from '@tanstack/ai';

export type Metadata = Record<string, unknown>;
export type CallContext = ToolExecutionContext &
  Required<Pick<ToolExecutionContext, 'toolCallId' | 'emitActivity' | 'setResultMetadata'>>;
type Emit = (ctx: ChatMiddlewareContext) => void;

export class Extras {
  /** The calls that have left their batch and not yet ended, by id. */
  readonly inBackground = new Set<string>();
  readonly #metadata = new Map<string, Metadata>();
  #open: ChatMiddlewareContext | undefined;
  readonly #held: Emit[] = [];

  /** The context to give a tool in place of `chat()`'s. */
  redirect(context: CallContext): CallContext {
    const { toolCallId } = context;
    return {
      ...context,
      emitCustomEvent: (name, value, options) =>
        this.inBackground.has(toolCallId)
          ? this.#emit((ctx) => ctx.emitCustomEvent(name, { ...value, toolCallId }, options))
          : context.emitCustomEvent(name, value, options),
      emitActivity: (...args) =>
        this.inBackground.has(toolCallId)
          ? this.#emit((ctx) => ctx.emitActivity(...args))
          : context.emitActivity(...args),
      setResultMetadata: (value) => {
        this.#metadata.set(toolCallId, { ...this.#metadata.get(toolCallId), ...value });
      },
    };
  }

  takeMetadata(toolCallId: string): Metadata | undefined {
    const metadata = this.#metadata.get(toolCallId);
    this.#metadata.delete(toolCallId);
    return metadata;
  }

  /** Names the `chat()` call that sends events now. Between two calls there is none, and they wait. */
  sendThrough(ctx: ChatMiddlewareContext | undefined): void {
    this.#open = ctx;
    for (const emit of this.#held.splice(0)) this.#emit(emit);
  }

  #emit(emit: Emit): void {
    if (this.#open) emit(this.#open);
    else this.#held.push(emit);
  }
}

/** Holds metadata to the tool's schema and to JSON, as `chat()` does. */
export async function checkMetadata(
  tool: AnyTool | undefined,
  metadata: Metadata | undefined,
): Promise<Metadata | undefined> {
  if (!metadata) return undefined;
  const json = JSON.parse(JSON.stringify(metadata));
  const verdict = await validateWithStandardSchema<Metadata>(tool?.resultMetadataSchema, json);
  if (verdict.success) return verdict.data;
  throw new Error(`Result metadata validation failed for tool ${tool?.name}`, {
    cause: verdict.issues,
  });
}

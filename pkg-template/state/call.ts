import type { Execution } from '../link/execution.js';
import type { Entry } from '../setup/entry.js';
import type { HookCall } from '../types/options.js';
import type { PendingApproval } from '../types/results.js';
import type { Arguments, ToolContext, ToolOptions } from '../types/tools.js';
import { asShown, exceeds, mayHoldHalfPairs } from '../values/arguments.js';
import { copy, copyToShow, isRecord, randomHex, weigh } from '../values/data.js';
import { Lazy, LazyAbort } from '../values/lazy.js';
import { toJson } from '../values/text.js';
import type { Emitter } from './emitter.js';
import { DeferToken, LazyContext } from './tool-context.js';

/** Keeps an agent's history up to date with how a call was understood. */
export interface Recorder {
  record(position: number, name: string, args?: Arguments): void;
}

/** What strict parsing made of a call's arguments. */
export type Reading = 'parsed' | 'blank' | 'doubtful' | 'too-large';

export const mintCallId = (): string => `call_${randomHex().slice(8)}`;

/** A call's arguments, under any provider's name for them. */
export function argumentsOf(call: {
  arguments?: unknown;
  input?: unknown;
  args?: unknown;
}): unknown {
  return call.arguments ?? call.input ?? call.args;
}

/** The values of one tool call. */
export class Call extends LazyAbort {
  tool: Entry | undefined;
  /** The arguments before validation, which a schema may transform. */
  input: unknown;
  /** What the tool gets. */
  args: Arguments = {};
  /** Whether `args` are what its schema gave. */
  #valid = false;
  /** The arguments that another process put up for approval. */
  #shown: Arguments | undefined;
  /** Whether its tool is at work, here or elsewhere. */
  running = false;
  deferral: DeferToken | undefined;
  started = false;
  /** As `Date.now()` read at its start. Only a background call has one. */
  startTime = 0;
  recorder: Recorder | undefined;
  /** Where it stands in its turn. */
  position = 0;
  /** For a call that has no tool to take one from. */
  toModelOutput: ToolOptions['toModelOutput'];
  #idempotencyKey: string | undefined;

  constructor(
    readonly id: string,
    public name: string,
    /** The arguments as they were sent. */
    readonly sent: unknown,
    public execution: Execution,
    private readonly emitter: Emitter,
  ) {
    super();
  }

  /** Takes a call in any provider's spelling. */
  static from(call: unknown, execution: Execution, emitter: Emitter): Call {
    const fields = isRecord(call) ? call : {};
    const inner = isRecord(fields.function) ? fields.function : fields;
    const id = String(fields.call_id ?? fields.toolCallId ?? fields.id ?? '') || mintCallId();
    return new Call(
      id,
      String(inner.name ?? inner.toolName ?? ''),
      argumentsOf(inner),
      execution,
      emitter,
    );
  }

  read(maxBytes: number): Reading {
    const { sent } = this;
    if (sent === undefined || sent === null) return 'blank';
    const isText = typeof sent === 'string';
    if (isText && exceeds(sent, maxBytes)) return 'too-large';
    try {
      const value = isText ? JSON.parse(sent) : sent;
      const weight = weigh(value);
      if (!isRecord(value) || Number.isNaN(weight)) return 'doubtful';
      if (!isText && weight > maxBytes) return 'too-large';
      // An object belongs to whoever sent it, who may keep it in a history of their own.
      // In ours it must be plain JSON.
      this.accept(isText ? value : this.recorder ? toJson(value) : copy(value));
      return 'parsed';
    } catch {
      return isText && !sent.trim() ? 'blank' : 'doubtful';
    }
  }

  /** Takes arguments as the model's own. The history gets a copy that no tool can change. */
  accept(args: Arguments): void {
    this.input = this.args = args;
    if (this.recorder) {
      // A provider would refuse half of a surrogate pair, in this request and every later one.
      this.input = copy(args, mayHoldHalfPairs(this.sent));
      this.recorder.record(this.position, this.name, this.input as Arguments);
    }
  }

  /** Takes arguments from a snapshot. They are validated again before they run. */
  restore(args: Arguments, input: unknown): void {
    this.#shown = this.args = args;
    this.input = input;
  }

  /** Takes what the schema made of the arguments. */
  takeValidated(args: Arguments): void {
    const shown = this.#shown;
    this.args = shown ? (asShown(args, shown) as Arguments) : args;
    this.#shown = undefined;
    this.#valid = true;
    this.recorder = undefined;
  }

  /** The arguments as a person would be shown them, while no tool can have changed them. */
  get validated(): Arguments | undefined {
    return this.#shown ?? (this.#valid && !this.started ? this.args : undefined);
  }

  forHook(args = this.args): HookCall {
    return { toolCallId: this.id, toolName: this.name, args, context: this.context };
  }

  describe(): PendingApproval {
    return { toolCallId: this.id, toolName: this.name, args: copyToShow(this.args) };
  }

  forTool(): ToolContext {
    return Lazy.open<ToolContext>(new LazyContext(this));
  }

  get context(): unknown {
    return this.execution.context;
  }

  get idempotencyKey(): string {
    this.#idempotencyKey ??= randomHex();
    return this.#idempotencyKey;
  }

  get progress(): ToolContext['progress'] {
    return (data) => {
      if (!this.running) return;
      const payload = { toolCallId: this.id, toolName: this.name, data };
      this.emitter.emit('tool:progress', this.execution, payload);
    };
  }

  get defer(): ToolContext['defer'] {
    return (data) => new DeferToken(data);
  }

  /** Fires the signal, if the tool is still at work. */
  interrupt(reason: () => unknown): boolean {
    if (!this.running) return false;
    this.running = false;
    this.abort(reason());
    return true;
  }
}

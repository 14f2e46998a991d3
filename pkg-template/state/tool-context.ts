// What a tool gets beside its arguments.

import type { Deferred, ToolContext } from '../types/tools.js';
import { Lazy } from '../values/lazy.js';

/** Its last four fields are read from the call when the tool asks for them. */
export class LazyContext extends Lazy {
  toolCallId: string;
  toolName: string;
  context: unknown;
  signal: undefined;
  idempotencyKey: undefined;
  progress: undefined;
  defer: undefined;

  constructor(call: Omit<ToolContext, 'toolCallId' | 'toolName'> & { id: string; name: string }) {
    super(call);
    this.toolCallId = call.id;
    this.toolName = call.name;
    this.context = call.context;
  }
}

/** What `ctx.defer` returns. */
export class DeferToken implements Deferred {
  readonly #data: unknown;

  constructor(data: unknown) {
    this.#data = data;
  }

  /** Unlike `instanceof`, this runs none of a proxy's traps. */
  static is(value: unknown): value is DeferToken {
    return typeof value === 'object' && value !== null && #data in value;
  }

  get data(): unknown {
    return this.#data;
  }
}

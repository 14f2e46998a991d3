import { refuse, refuseForeign } from '../setup/check.js';
import type { ExecuteOptions, OnResult } from '../types/options.js';
import type { Usage } from '../types/results.js';
import { randomHex } from '../values/data.js';

const FOREIGN = { abortSignal: 'signal' };

type Engine = { abort(caller: number, reason: unknown): void };

/** A request that is under way: how to settle its promise, and where to abort it. */
type Request = {
  resolve(value: never): void;
  reject(error: unknown): void;
  engine: Engine;
  slot: number;
};

/** One batch, run, continuation or wait: who asked for it, and the promise they hold. */
export class Execution {
  context: unknown;
  readonly onResult: OnResult | undefined;
  /** The text of its last turn. */
  text: string | undefined;
  #usage: Usage | undefined;
  #id: string | undefined;
  readonly #signal: AbortSignal | undefined;
  #open: Request | undefined;

  constructor(options?: ExecuteOptions, id?: string) {
    if (options) checkRunOptions(options);
    this.context = options?.context;
    this.onResult = options?.onResult;
    this.#signal = options?.signal ?? undefined;
    this.#id = id;
  }

  /** Unlike `instanceof`, this runs none of a proxy's traps. */
  static is(value: unknown): value is Execution {
    return typeof value === 'object' && value !== null && #open in value;
  }

  get id(): string {
    this.#id ??= `exec_${randomHex()}`;
    return this.#id;
  }

  get usage(): Usage {
    this.#usage ??= { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
    return this.#usage;
  }

  addUsage(turn: Partial<Usage>): void {
    const total = this.usage;
    for (const key in turn) {
      const count = turn[key];
      if (Number.isFinite(count)) total[key] = (total[key] ?? 0) + (count as number);
    }
    if (turn.totalTokens === undefined) {
      total.totalTokens += (turn.inputTokens || 0) + (turn.outputTokens || 0);
    }
  }

  begin<T>(engine: Engine, slot: number): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.#open = { resolve, reject, engine, slot };
    });
  }

  obeySignal(): void {
    if (this.#signal?.aborted) this.handleEvent();
    else this.#signal?.addEventListener('abort', this);
  }

  /** The signal fired. */
  handleEvent(): void {
    this.abort(this.#signal?.reason);
  }

  abort(reason: unknown): void {
    this.#open?.engine.abort(this.#open.slot, reason);
  }

  /** Settles the promise and lets the signal go. False if that has happened already. */
  end(ok: boolean, value: unknown): boolean {
    const open = this.#open;
    this.#open = undefined;
    this.#signal?.removeEventListener('abort', this);
    if (ok) open?.resolve(value as never);
    else open?.reject(value);
    return open !== undefined;
  }
}

/** Each of these mistakes would leave the work running after its abort. */
function checkRunOptions(options: ExecuteOptions): void {
  refuseForeign(options, FOREIGN, 'options');
  if ('aborted' in options) refuse('options', 'must be { signal }, not the signal itself.');
  if (options.signal && typeof options.signal.addEventListener !== 'function') {
    refuse('signal', 'must be an AbortSignal, such as controller.signal.');
  }
}

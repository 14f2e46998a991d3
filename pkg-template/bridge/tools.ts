// What the engine asks of JavaScript about calls, their arguments and their tools.

import type { Execution } from '../link/execution.js';
import { type Answer, Link, Wait } from '../link/link.js';
import { type Entry, isLockKeys } from '../setup/entry.js';
import type { Kept } from '../setup/options.js';
import { describeIssues, type Validation } from '../setup/schema.js';
import type { Toolset } from '../setup/toolset.js';
import type { Call, Reading } from '../state/call.js';
import { Emitter, fireAndForget } from '../state/emitter.js';
import { DeferToken } from '../state/tool-context.js';
import type { ErrorInfo } from '../types/options.js';
import type { Arguments } from '../types/tools.js';
import { copy, isRecord, isThenable } from '../values/data.js';
import { messageOf } from '../values/text.js';
import { type Core, Flag, Tag } from '../wasm/index.js';

/** A call that the engine has bound, as it has any that it validates or runs. */
type BoundCall = Call & { tool: Entry };

type Timing = 'timeout' | 'backgroundAfterMs' | 'attempts' | 'delayMs';

export class ToolBridge extends Link {
  readonly emitter = new Emitter(this);
  /** The tools that the model's last turn was limited to, if it was. */
  protected activeTools: Toolset | undefined;

  constructor(
    core: Core,
    readonly options: Kept,
    public toolset: Toolset,
  ) {
    super(core);
  }

  /** Gives an error to `onError`. With none, it is logged unless some promise rejects with it. */
  tellError(error: unknown, info: ErrorInfo, rejects = false): void {
    const { hooks } = this.options;
    const log = (thrown: unknown): void =>
      fireAndForget(
        () => console.error(`toolrun: error in ${info.phase}:`, thrown),
        () => {},
      );
    if (hooks?.onError) fireAndForget(() => hooks.onError?.(error, info), log);
    else if (!rejects) log(error);
  }

  protected call(slot: number): BoundCall {
    return this.get(slot);
  }

  callId(call: number): string {
    return this.call(call).id;
  }

  callName(call: number): string {
    return this.call(call).name;
  }

  toolNames(): string[] {
    return [...this.toolset.byName.keys()].filter((name) => this.#find(name));
  }

  anyToolGuarded(): boolean {
    return (this.toolset.flags & Flag.Guarded) !== 0;
  }

  bind(slot: number, name: string | undefined): number {
    const call: Call = this.call(slot);
    call.tool = this.#find(name ?? call.name);
    if (call.tool && name) {
      call.name = call.tool.name;
      call.recorder?.record(call.position, call.name);
    }
    return call.tool?.flags ?? 0;
  }

  #find(name: string): Entry | undefined {
    const isActive = this.activeTools?.byName.has(name) ?? true;
    return isActive ? this.toolset.byName.get(name) : undefined;
  }

  timing(call: number, which: Timing): number | undefined {
    const { options } = this.call(call).tool;
    return which === 'attempts' || which === 'delayMs' ? options.retry?.[which] : options[which];
  }

  reassign(call: number, caller: number): void {
    this.call(call).execution = this.get<Execution>(caller);
  }

  readArguments(call: number, maxBytes: number): Reading {
    return this.call(call).read(maxBytes);
  }

  sentAsText(call: number): boolean {
    return typeof this.call(call).sent === 'string';
  }

  argumentsText(call: number): string {
    const { sent } = this.call(call);
    try {
      return typeof sent === 'string' ? sent : (JSON.stringify(sent) ?? typeof sent);
    } catch {
      return 'not JSON';
    }
  }

  schemaText(call: number): string {
    const { schema } = this.call(call).tool;
    schema.text ??= JSON.stringify(schema.json);
    return schema.text;
  }

  repairArguments(call: number, json: string): void {
    this.call(call).accept(JSON.parse(json));
  }

  validate(slot: number): Answer {
    const call = this.call(slot);
    try {
      if (!isRecord(call.args)) return this.answer(Tag.No, 'they must be an object.');
      const outcome = call.tool.schema.validate(call.args);
      return isThenable(outcome)
        ? this.#validatedLater(call, outcome)
        : this.#validated(call, outcome);
    } catch (error) {
      return this.answer(Tag.No, messageOf(error));
    }
  }

  #validatedLater(call: Call, outcome: PromiseLike<Validation>): Answer {
    const issues = (error: unknown): Validation => ({ issues: [{ message: messageOf(error) }] });
    const settled = Promise.resolve(outcome).catch(issues);
    return this.ask(
      () => settled,
      (it) => this.#validated(call, it),
    );
  }

  #validated(call: Call, outcome: Validation): Answer {
    if (outcome.issues) return this.answer(Tag.No, describeIssues(outcome.issues));
    call.takeValidated(outcome.value as Arguments);
    return Tag.Ok;
  }

  lockKeys(slot: number): Answer {
    const { tool, args } = this.call(slot);
    const { lock } = tool.options;
    return this.attempt(() => {
      const keys = (typeof lock === 'function' ? lock.call(tool.source, args) : lock) ?? [];
      if (isLockKeys(keys)) return this.answer(Tag.Ok, [keys].flat());
      throw new TypeError(
        `The lock of tool "${tool.name}" must give a string, strings or undefined`,
      );
    });
  }

  /** Always answers later, so that a batch's tools have all started before any of them ends. */
  run(slot: number): Answer {
    const call = this.call(slot);
    const wait = new Wait(this);
    const threw = (error: unknown): void => {
      call.running = false;
      this.reply(wait, Tag.Threw, error);
    };
    const returned = (output: unknown): void => {
      if (DeferToken.is(output)) {
        call.deferral = output;
        this.reply(wait, Tag.More);
      } else {
        call.running = false;
        this.reply(wait, Tag.Ok, output);
      }
    };
    call.running = true;
    call.started = true;
    try {
      const { source, options } = call.tool;
      // An attempt that uses up its arguments must leave them whole for the next.
      const outcome = options.execute?.call(
        source,
        options.retry ? copy(call.args) : call.args,
        call.forTool(),
      );
      Promise.resolve(outcome).then(returned, threw);
    } catch (error) {
      Promise.reject(error).catch(threw);
    }
    return wait.later;
  }

  timeOut(slot: number, limit: number): boolean {
    const call = this.call(slot);
    const message = `Tool ${call.name} timed out after ${limit} ms`;
    return call.interrupt(() => new DOMException(message, 'TimeoutError'));
  }

  interrupt(slot: number, reason: number): boolean {
    const call = this.call(slot);
    const cancelled = (): Error =>
      new DOMException(`Tool ${call.name} was cancelled`, 'AbortError');
    return call.interrupt(() => (reason === 0 ? cancelled() : this.get(reason)));
  }
}

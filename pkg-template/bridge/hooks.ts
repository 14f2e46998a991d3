// What the engine asks of JavaScript about hooks and the host's own tools. With the classes it
// extends, this is all that an executor needs. `src/wasm/bridge.rs` declares the same methods.

import type { Answer } from '../link/link.js';
import { refuseForeign } from '../setup/check.js';
import type { Call } from '../state/call.js';
import { HostRequest } from '../state/request.js';
import type { ApprovalRequest } from '../types/options.js';
import type { ApprovalDecision, Status } from '../types/results.js';
import { copy, copyToShow, isRecord } from '../values/data.js';
import { messageOf, toText } from '../values/text.js';
import { Tag } from '../wasm/index.js';
import { ResultBridge } from './results.js';

/** Decisions by call id, as they were when `resume` was called. */
export type Decisions = ReadonlyMap<string, ApprovalDecision>;

// Other libraries' words. Ignoring one would run a tool, or show an output, against the hook's will.
const FOREIGN_VERDICTS = { denied: 'deny', block: 'deny', blocked: 'deny', arguments: 'args' };
const FOREIGN_CHANGES = { output: 'result', content: 'result' };

export class HookBridge extends ResultBridge {
  beforeCall(slot: number): Answer {
    const ask = (): unknown => this.options.hooks?.onBeforeToolCall?.(this.call(slot).forHook());
    return this.ask(ask, (verdict) => {
      if (!isRecord(verdict)) return Tag.Ok;
      refuseForeign(verdict, FOREIGN_VERDICTS, 'onBeforeToolCall');
      const { args, approved, reason } = verdict;
      const deny = approved === false ? (reason ?? true) : verdict.deny;
      if (deny !== undefined && deny !== null && deny !== false) return this.#deny(deny);
      if ('result' in verdict) return this.answer(Tag.Replace, verdict.result);
      return args === undefined ? Tag.Ok : this.#edit(Tag.Edit, args);
    });
  }

  needsApproval(slot: number): Answer {
    const call = this.call(slot);
    const { needsApproval } = call.tool.options;
    const ask = (): unknown =>
      typeof needsApproval !== 'function' ||
      needsApproval.call(call.tool.source, call.args, call.forTool());
    return this.ask(ask, (needed) => {
      // Whoever has seen the arguments so far can no longer change them.
      if (needed) call.args = copy(call.args);
      return needed ? Tag.Ok : Tag.No;
    });
  }

  askApproval(slot: number): Answer {
    const call = this.call(slot);
    // Not enumerable, so that a hook can send its argument to a person as it is.
    const asked = Object.defineProperty(call.forHook(copyToShow(call.args)), 'signal', {
      value: call.signal,
    });
    const ask = (): unknown => this.options.hooks?.onApproval?.(asked as ApprovalRequest);
    return this.ask(ask, (decision) => this.#verdict(decision));
  }

  withdrawApproval(call: number): void {
    this.call(call).abort(new DOMException('The call was stopped', 'AbortError'));
  }

  decision(decisions: number, call: number): Answer {
    const decision = this.get<Decisions>(decisions).get(this.call(call).id);
    return decision === undefined ? Tag.Later : this.attempt(() => this.#verdict(decision));
  }

  editArguments(call: number, args: number): void {
    Object.assign(this.call(call), this.get<Pick<Call, 'input' | 'args'>>(args));
  }

  afterCall(slot: number, status: Status, value: number, duration: number): Answer {
    const ok = status === 'success';
    const [result, error] = ok ? [this.get(value)] : [undefined, this.get(value)];
    const call = { ...this.call(slot).forHook(), ok, status, result, error, duration };
    const ask = (): unknown => this.options.hooks?.onAfterToolCall?.(call);
    return this.ask(ask, (change) => {
      if (!isRecord(change)) return Tag.Ok;
      refuseForeign(change, FOREIGN_CHANGES, 'onAfterToolCall');
      if (!('result' in change)) return Tag.Ok;
      if (ok) return this.answer(Tag.Replace, change.result);
      // A hook that passes `result` through has none to pass for a failure.
      if (change.result === undefined) return Tag.Ok;
      return this.answer(Tag.Replace, new Error(messageOf(change.result)));
    });
  }

  handOver(ids: string[], calls: Uint32Array, early: number): number {
    const request = new HostRequest(this, this.getAll<Call>(calls));
    request.send((fields) => this.options.onToolExecute?.(fields), ids, !!early);
    return this.hold(request);
  }

  nextReport(request: number): Answer {
    return this.get<HostRequest>(request).reports.next();
  }

  abandonRequest(request: number): void {
    this.get<HostRequest>(request).abandon();
  }

  #verdict(decision: unknown): Answer {
    const { approved, args, recheck, reason } = isRecord(decision)
      ? decision
      : ({} as ApprovalDecision);
    if (approved !== true) return this.#deny(reason);
    return args === undefined ? Tag.Ok : this.#edit(recheck ? Tag.More : Tag.Edit, args);
  }

  /** Copies, so that whoever gave the arguments can no longer change them. */
  #edit(tag: Tag, args: unknown): Answer {
    return this.answer(tag, { input: copy(args), args: copy(args) });
  }

  #deny(reason: unknown): Answer {
    return this.answer(Tag.No, reason === true || reason === null ? '' : toText(reason));
  }
}

// What the engine asks of JavaScript about snapshots.

import { Execution } from '../link/execution.js';
import type { Answer } from '../link/link.js';
import { Archive, type SavedHistory } from '../state/archive.js';
import { Call } from '../state/call.js';
import { open, seal } from '../state/envelope.js';
import { Result } from '../state/result.js';
import { DeferToken } from '../state/tool-context.js';
import type { StoredMedia } from '../types/model.js';
import type { Snapshot } from '../types/options.js';
import type { Status } from '../types/results.js';
import { checksum } from '../values/checksum.js';
import { copy, isRecord } from '../values/data.js';
import { toJson } from '../values/text.js';
import { Tag } from '../wasm/index.js';
import { ModelBridge } from './model.js';

type SavedCall = {
  id: string;
  name: string;
  args: unknown;
  /** The arguments before validation, if that changed them. */
  input?: unknown;
  executionId: string;
  startTime: number;
  data?: unknown;
};
type SavedResult = { content: string; media?: StoredMedia[]; duration: number };

export class StoreBridge extends ModelBridge {
  #archive: Archive | undefined;

  #savedHistory(): SavedHistory {
    this.#archive ??= new Archive();
    return this.#archive.save(this.history.share().slice());
  }

  saveCall(slot: number): number {
    const { id, name, input, validated, sent, execution, startTime, deferral } = this.call(slot);
    const fields = { id, name, executionId: execution.id, startTime };
    try {
      const saved: SavedCall = toJson({
        ...fields,
        args: validated ?? input ?? sent ?? {},
        input,
        data: deferral?.data,
      });
      if (checksum(saved.input) === checksum(saved.args)) delete saved.input;
      return this.hold(saved);
    } catch {
      // A getter threw. Arguments that cannot be written must not come back as runnable ones.
      return this.hold({ ...fields, args: '[unsaved]' });
    }
  }

  saveResult(slot: number): number {
    const { content, storedMedia: media, duration } = this.get<Result>(slot);
    return this.hold({ content, ...(media && { media }), duration });
  }

  saveEntry(
    call: number,
    state: string,
    status: Status | undefined,
    result: number,
    since: number | undefined,
    deadline: number | undefined,
  ): number {
    const fields = {
      call: this.get(call),
      state,
      status,
      result: this.get(result),
      since,
      deadline,
    };
    return this.hold(
      Object.fromEntries(Object.entries(fields).filter(([, it]) => it !== undefined)),
    );
  }

  saveState(
    version: number,
    revision: number,
    batch: number,
    background: number,
    due: boolean,
    continuations: number,
  ): number {
    const lists = { batch: this.get(batch) ?? [], background: this.get(background) ?? [] };
    return this.hold({ version, revision, ...lists, due, continuations });
  }

  saveHistory(): number {
    return this.hold(this.#savedHistory());
  }

  loadCall(slot: number): Answer {
    const saved = this.get<SavedCall | undefined>(slot);
    if (typeof saved?.id !== 'string' || typeof saved.name !== 'string') {
      return this.answer(Tag.No, 'a call has no id or no name');
    }
    const execution = new Execution(undefined, saved.executionId);
    const call = new Call(
      saved.id,
      saved.name,
      copy(saved.input ?? saved.args),
      execution,
      this.emitter,
    );
    if (isRecord(saved.args)) call.restore(copy(saved.args), call.sent);
    call.startTime = saved.startTime;
    call.deferral = new DeferToken(copy(saved.data));
    // Its work may be going on elsewhere, in which case a cancel has something to stop.
    call.running = true;
    return this.answer(Tag.Ok, call);
  }

  loadResult(callSlot: number, status: Status, slot: number): Answer {
    const call = this.call(callSlot);
    const saved = this.get<SavedResult | undefined>(slot);
    if (typeof saved?.content !== 'string')
      return this.answer(Tag.No, `the result of ${call.id} has no content`);
    const result = new Result(call, status, saved.content, saved.duration);
    result.media = saved.media;
    return this.answer(Tag.Ok, result);
  }

  checkpoint(state: number, history: number): Answer {
    const save = (): unknown =>
      this.options.onCheckpoint?.(seal(this.get(state), this.get(history)));
    return this.ask(save, () => Tag.Ok);
  }

  snapshot(): Snapshot {
    return copy(seal(this.core.snapshot(this), this.#savedHistory()));
  }

  restore(stored: Snapshot | string): void {
    open(stored, (snapshot) => {
      this.history.prepare(snapshot.messages, snapshot.batch.length)();
      this.core.restore(this, toJson({ ...snapshot, messages: [] }));
      for (const { toolCallId } of this.pendingCalls()) this.history.claimId(toolCallId);
    });
  }
}

import type { ApprovalDecision, HookCall, Status } from 'toolrun';
import type { Sent } from '../models/source';
import { Clock } from './clock';

/** One call to the model. */
export interface Turn {
  sent: Sent;
  started: number;
  ended?: number;
  failed?: boolean;
}

/** One tool call, and the moments of its life so far. */
export interface Lane {
  id: string;
  name: string;
  /** Made with `Promise.all`, for comparison. */
  baseline?: boolean;
  called: number;
  started?: number;
  /** When it moved to the background, which is when its placeholder was emitted. */
  detached?: number;
  /** When the tool stopped, or was given up on. */
  ended?: number;
  emitted?: number;
  /** How it ended. `dropped`: the turn that made it failed, so it never entered the history. */
  status?: Status | 'dropped';
  placeholderDelivery?: Turn;
  delivery?: Turn;
}

/** One item of the conversation. */
export type Entry =
  | { kind: 'user' | 'model' | 'notice' | 'failure'; text: string }
  | { kind: 'result'; name: string; status: Status; text: string }
  | Approval;

/** A question to the visitor. It is open while it has `decide`. */
export interface Approval {
  kind: 'approval';
  call: HookCall;
  decide?(decision: ApprovalDecision): void;
}

/** Everything that has happened in one play of a scenario. The views draw from this alone. */
export class Recording {
  readonly clock = new Clock();
  readonly turns: Turn[] = [];
  readonly lanes: Lane[] = [];
  readonly entries: Entry[] = [];
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Whether the model or any tool is at work. */
  get busy(): boolean {
    const spans = [...this.turns, ...this.lanes];
    return spans.some(({ started, ended }) => started !== undefined && ended === undefined);
  }

  /** Every change goes through here, to get its moment and be drawn. */
  change<T>(apply: (now: number) => T): T {
    const outcome = apply(this.clock.stamp());
    this.clock.setBusy(this.busy);
    this.#onChange();
    return outcome;
  }

  /** A call's lane, which is opened at its first mention. */
  lane({ toolCallId: id, toolName: name }: { toolCallId: string; toolName: string }): Lane {
    let lane = this.lanes.findLast((other) => other.id === id && other.status !== 'dropped');
    if (!lane) {
      lane = { id, name, called: this.clock.latest };
      this.lanes.push(lane);
    }
    return lane;
  }
}

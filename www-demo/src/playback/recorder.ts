// Turns an agent's public events, and its requests to the model, into a recording.

import type { Agent, AgentEvents, EventBase, Status } from 'toolrun';
import type { Sent } from '../models/source';
import type { Entry, Lane, Recording, Turn } from './recording';

type CallRef = { toolCallId: string; toolName: string };

export class Recorder {
  /** Whether a run or a continuation is under way. */
  running = false;
  readonly #agent: Agent;
  readonly #recording: Recording;
  /** The background results that the next request carries. */
  #boarding: Lane[] = [];
  /** The text of the turn that is streaming. */
  #speech: Extract<Entry, { text: string }> | undefined;
  readonly #shownErrors = new Set<unknown>();

  constructor(agent: Agent, recording: Recording) {
    this.#agent = agent;
    this.#recording = recording;
    this.#followRuns();
    this.#followCalls();
  }

  /** Records a request to the model, and gives the function that records the end of its answer. */
  request(sent: Sent): () => void {
    const recording = this.#recording;
    const turn = recording.change((now) => {
      this.#abandonTurn(now);
      const turn: Turn = { sent, started: now };
      if (recording.turns.push(turn) === 1)
        recording.entries.push({ kind: 'user', text: String(this.#agent.messages[0]?.content) });
      this.#deliver(turn);
      this.#speech = undefined;
      return turn;
    });
    return () => recording.change((now) => (turn.ended ??= now));
  }

  /** Shows an error once, though it may come as an event, to a hook and as a rejection. */
  fail(error: unknown): void {
    if (this.#shownErrors.has(error)) return;
    this.#shownErrors.add(error);
    const text = error instanceof Error ? error.message : String(error);
    this.#recording.change(() => this.#recording.entries.push({ kind: 'failure', text }));
  }

  #followRuns(): void {
    const recording = this.#recording;
    this.#on('execution:start', () => (this.running = true));
    this.#on('execution:complete', () => (this.running = false));
    this.#on('execution:error', ({ error }, now) => {
      this.running = false;
      this.#abandonTurn(now);
      this.#closeSilentCalls(now);
      this.fail(error);
    });
    this.#on('text:delta', ({ text }) => {
      if (!this.#speech) {
        this.#speech = { kind: 'model', text: '' };
        recording.entries.push(this.#speech);
      }
      this.#speech.text += text;
    });
    for (const type of ['async:continuation:start', 'async:results:injected'] as const) {
      this.#on(type, ({ results }) => {
        this.#boarding.push(...results.map((call) => recording.lane(call)));
        const text = `Back to the model with ${results.map((call) => call.toolName).join(', ')}`;
        recording.entries.push({ kind: 'notice', text });
      });
    }
  }

  #followCalls(): void {
    const recording = this.#recording;
    this.#on('tool:call:start', (call) => recording.lane(call));
    this.#on('tool:start', (call, now) => (recording.lane(call).started ??= now));
    this.#on('async:tool:started', (call, now) => (recording.lane(call).detached = now));
    this.#on('tool:result', ({ result }) => {
      if (result.status !== 'running') this.#emit(result, result.status, result.content);
    });
    this.#on('async:tool:complete', (call) => this.#emit(call, 'success', String(call.result)));
    this.#on('async:tool:error', (call) => this.#emit(call, 'error', call.error.message));
    this.#on('async:tool:cancelled', (call) => this.#emit(call, 'cancelled', ''));
    this.#on('async:tool:timeout', (call) =>
      this.#emit(call, 'timeout', `No result after ${call.timeout} ms.`),
    );
  }

  #on<Type extends keyof AgentEvents>(
    type: Type,
    apply: (event: AgentEvents[Type] & EventBase, now: number) => unknown,
  ): void {
    this.#agent.on(type, (event) => this.#recording.change((now) => apply(event, now)));
  }

  #emit(call: CallRef, status: Status, text: string): void {
    const lane = this.#recording.lane(call);
    lane.status = status;
    lane.emitted = this.#recording.clock.latest;
    lane.ended ??= lane.emitted;
    this.#recording.entries.push({ kind: 'result', name: call.toolName, status, text });
  }

  #deliver(turn: Turn): void {
    for (const lane of this.#boarding.splice(0)) lane.delivery = turn;
    for (const message of this.#agent.messages) {
      if (message.role !== 'tool') continue;
      const lane = this.#recording.lane(message);
      if (message.status === 'running') lane.placeholderDelivery ??= turn;
      else lane.delivery ??= turn;
    }
  }

  /** A request that got no answer delivered nothing. */
  #abandonTurn(now: number): void {
    const turn = this.#recording.turns.at(-1);
    if (!turn || turn.ended !== undefined) return;
    turn.ended = now;
    turn.failed = true;
    for (const lane of this.#recording.lanes) {
      if (lane.placeholderDelivery === turn) lane.placeholderDelivery = undefined;
      if (lane.delivery !== turn) continue;
      lane.delivery = undefined;
      // A retry carries the same results; after a failed run they are back in the queue.
      if (this.running) this.#boarding.push(lane);
    }
  }

  /** Withheld calls, and those of a failed turn, end with no event. The history tells which. */
  #closeSilentCalls(now: number): void {
    const results = this.#agent.messages.filter((message) => message.role === 'tool');
    for (const lane of this.#recording.lanes) {
      if (lane.status || lane.baseline || lane.detached !== undefined) continue;
      lane.status = results.find(({ toolCallId }) => toolCallId === lane.id)?.status ?? 'dropped';
      lane.ended ??= now;
    }
  }
}

// One model call. Text and deltas go straight to listeners; the engine only sees whole calls.

import type { Execution } from '../link/execution.js';
import { Feed } from '../link/feed.js';
import type { Link } from '../link/link.js';
import { storable } from '../setup/storable.js';
import type {
  AssistantMessage,
  Finish,
  Message,
  Model,
  ModelRequest,
  ModelToolCall,
  Part,
  ToolChoice,
  Turn,
} from '../types/model.js';
import type { Arguments, ToolDefinition } from '../types/tools.js';
import { isRecord } from '../values/data.js';
import { Lazy, LazyAbort } from '../values/lazy.js';
import { Tag } from '../wasm/index.js';
import { Begun } from './begun.js';
import { argumentsOf, Call, type Recorder } from './call.js';
import type { Emitter } from './emitter.js';
import type { History } from './history.js';
import { isRetryable } from './provider-error.js';

const NONE: readonly Message[] = [];
const NO_ARGUMENTS = Object.freeze({});
/** Providers' words for a turn that the model did not end by itself. */
const CUT_OFF = ['length', 'content-filter', 'error'];

class LazyRequest extends Lazy {
  messages: undefined;
  signal: undefined;

  constructor(
    turn: ModelTurn,
    public instructions: string | undefined,
    public tools: readonly ToolDefinition[],
    public toolChoice: ToolChoice | undefined,
  ) {
    super(turn);
  }
}

export class ModelTurn extends LazyAbort implements Recorder {
  readonly steps: Feed;
  message: AssistantMessage = { role: 'assistant', content: '' };
  readonly #emitter: Emitter;
  readonly #history: History;
  readonly #execution: Execution;
  readonly #eager: boolean;
  readonly #begun = new Begun();
  hasOutput = false;
  #inHistory = false;
  #shown: readonly Message[] = NONE;
  #shownLength = 0;

  constructor(
    link: Link & { emitter: Emitter; history: History },
    execution: Execution,
    eager: boolean,
  ) {
    super();
    this.steps = new Feed(link);
    this.#emitter = link.emitter;
    this.#history = link.history;
    this.#execution = execution;
    this.#eager = eager;
  }

  get messages(): readonly Message[] {
    return this.#shown.slice(0, this.#shownLength);
  }

  start(
    model: Model,
    instructions: string | undefined,
    messages: readonly Message[],
    tools: readonly ToolDefinition[],
    toolChoice: ToolChoice | undefined,
  ): void {
    const request = new LazyRequest(this, instructions, tools, toolChoice);
    this.#shown = messages;
    this.#shownLength = messages.length;
    void this.#listen(model, Lazy.open<ModelRequest>(request));
  }

  record(position: number, name: string, args?: Arguments): void {
    if (this.#inHistory) this.message = this.#history.thaw(this.message);
    const recorded = this.message.toolCalls?.[position];
    if (!recorded) return;
    recorded.name = name;
    if (args) recorded.arguments = args;
  }

  enterHistory(): void {
    this.#inHistory = true;
    // Providers refuse an empty message.
    if (this.message.content || this.message.toolCalls) this.#history.append(this.message);
  }

  /** The turn will not enter the history. */
  abandon(reason: unknown): void {
    this.steps.end(Tag.Threw);
    const whole = this.message.toolCalls?.map(({ id }) => id) ?? [];
    for (const id of [...whole, ...this.#begun.ids]) this.#history.releaseId(id);
    this.abort(reason);
  }

  async #listen(model: Model, request: ModelRequest): Promise<void> {
    try {
      // Awaited even if ready, so that a run never ends before its promise has been returned.
      const answer = await model(request);
      if (!isRecord(answer))
        throw new TypeError('The model must give a turn, or a stream of parts');
      if (!(Symbol.asyncIterator in answer)) return this.#takeWhole(answer);
      let finish: Finish | undefined;
      for await (const part of answer as AsyncIterable<Part>) {
        if (this.steps.ended) return;
        if (part.type !== 'finish') this.#take(part);
        else {
          finish = part;
          break;
        }
      }
      if (!finish) throw new Error("The model's stream ended before its turn was finished");
      this.#finish(finish);
    } catch (error) {
      this.steps.drop();
      this.steps.end(isRetryable(error) ? Tag.Retry : Tag.Threw, error);
    }
  }

  #takeWhole(turn: Turn): void {
    if (turn.text && !this.steps.ended) this.#take({ type: 'text', text: turn.text });
    for (const call of turn.toolCalls ?? []) this.#addCall(call, false);
    this.#finish(turn);
  }

  #take(part: Exclude<Part, { type: 'finish' }>): void {
    const emitter = this.#emitter;
    const execution = this.#execution;
    this.hasOutput = true;
    switch (part.type) {
      case 'text':
        this.message.content += part.text;
        emitter.emit('text:delta', execution, { text: part.text });
        break;
      case 'reasoning':
        this.message.reasoning = (this.message.reasoning ?? '') + part.text;
        emitter.emit('reasoning:delta', execution, { text: part.text });
        break;
      case 'tool-call-start': {
        const toolCallId = this.#history.claimId(part.id);
        this.#begun.add(part.id, toolCallId);
        emitter.emit('tool:call:start', execution, { toolCallId, toolName: part.name });
        break;
      }
      case 'tool-call-delta': {
        if (!emitter.wants('tool:call:delta')) return;
        const toolCallId = this.#begun.latest(part.id) ?? part.id;
        emitter.emit('tool:call:delta', execution, { toolCallId, delta: part.delta });
        break;
      }
      case 'tool-call':
        this.#addCall(part, this.#eager);
        break;
      default:
        throw new TypeError(`The model streamed a part of unknown type "${(part as Part).type}"`);
    }
  }

  #addCall(made: ModelToolCall, urgent: boolean): void {
    if (this.steps.ended) return;
    const id = this.#begun.end(made.id) ?? this.#history.claimId(made.id);
    const name = String(made.name ?? '');
    const call = new Call(id, name, argumentsOf(made), this.#execution, this.#emitter);
    const recorded = { id, name, arguments: NO_ARGUMENTS };
    call.recorder = this;
    if (this.message.toolCalls) call.position = this.message.toolCalls.push(recorded) - 1;
    else this.message.toolCalls = [recorded];
    this.steps.push(call, urgent);
  }

  #finish({ finishReason, usage, providerParts }: Finish): void {
    if (this.steps.ended) return;
    this.message.content = this.message.content.toWellFormed();
    if (providerParts) this.message.providerParts = storable(providerParts, 'providerParts');
    if (usage) this.#execution.addUsage(usage);
    this.#execution.text = this.message.content;
    this.steps.end(CUT_OFF.includes(finishReason as string) ? Tag.No : Tag.Ok);
  }
}

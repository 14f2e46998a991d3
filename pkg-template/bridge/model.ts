// What the engine asks of JavaScript about the model and the history.

import { Execution } from '../link/execution.js';
import type { Answer } from '../link/link.js';
import type { Toolset } from '../setup/toolset.js';
import type { Call } from '../state/call.js';
import type { EventType } from '../state/emitter.js';
import { History } from '../state/history.js';
import { retryAfter } from '../state/provider-error.js';
import type { Result } from '../state/result.js';
import { ModelTurn } from '../state/turn.js';
import type { Message, Model, UserMessage } from '../types/model.js';
import type { ModelCallOverrides } from '../types/options.js';
import type { AgentResponse, AsyncResults, PendingAsyncTool } from '../types/results.js';
import { isRecord } from '../values/data.js';
import { Flag, Tag } from '../wasm/index.js';
import { HookBridge } from './hooks.js';

type Overrides = Omit<ModelCallOverrides, 'activeTools'> & { toolset?: Toolset };

const NO_OVERRIDES: Overrides = {};

export class ModelBridge extends HookBridge {
  readonly history = new History();
  model!: Model;
  /** The latest run's, for whatever goes on from it without naming one. */
  #context: unknown;

  beforeModelCall(caller: number, iteration: number): Answer {
    const { context, usage } = this.get<Execution>(caller);
    const ask = (): unknown =>
      this.options.hooks?.onBeforeModelCall?.({
        messages: [...this.history.view()],
        usage: { ...usage },
        iteration,
        context,
      });
    return this.ask(ask, (overrides) => {
      if (!isRecord(overrides)) return Tag.Ok;
      const { messages, instructions, activeTools, toolChoice } = overrides as ModelCallOverrides;
      const toolset = activeTools && this.toolset.only(activeTools);
      return this.answer(Tag.Ok, {
        messages: messages && [...messages],
        instructions,
        toolset,
        toolChoice,
      });
    });
  }

  callModel(caller: number, overrides: number, allowsEager: number): number {
    const eager = !!allowsEager && (this.toolset.flags & Flag.Eager) !== 0;
    const { messages, instructions, toolset, toolChoice } =
      this.get<Overrides | undefined>(overrides) ?? NO_OVERRIDES;
    // A tool that the model is not told of is one that it cannot call.
    this.activeTools = toolset;
    const turn = new ModelTurn(this, this.get(caller), eager);
    const shown = messages ?? this.history.share();
    const { definitions } = toolset ?? this.toolset;
    turn.start(
      this.model,
      instructions ?? this.options.instructions,
      shown,
      definitions,
      toolChoice,
    );
    return this.hold(turn);
  }

  nextStep(turn: number): Answer {
    return this.get<ModelTurn>(turn).steps.next();
  }

  hasOutput(turn: number): boolean {
    return this.get<ModelTurn>(turn).hasOutput;
  }

  retryAfter(error: number): number | undefined {
    return retryAfter(this.get(error));
  }

  abandonTurn(turn: number, reason: number): void {
    this.get<ModelTurn>(turn).abandon(this.get(reason));
  }

  historyLength(): number {
    return this.history.messages.length;
  }

  truncateHistory(length: number): void {
    this.history.truncate(length);
  }

  awaitsAnswer(): boolean {
    return (this.history.messages.at(-1)?.role ?? 'assistant') !== 'assistant';
  }

  appendInput(content: number): void {
    this.history.append({ role: 'user', content: this.get(content) });
  }

  appendDelivery(text: string, results: Uint32Array): void {
    const media = this.getAll<Result>(results).flatMap((result) => result.storedMedia ?? []);
    const parts = media.map((each) => ({ type: 'media' as const, ...each }));
    const content: UserMessage['content'] =
      parts.length > 0 ? [{ type: 'text', text }, ...parts] : text;
    this.history.append({ role: 'user', content, source: 'async-results' });
  }

  appendTurn(turn: number): void {
    this.get<ModelTurn>(turn).enterHistory();
  }

  appendResult(result: number): void {
    this.history.append(this.get<Result>(result).toMessage());
  }

  beginRun(caller: number, inherits: boolean): void {
    const execution = this.get<Execution>(caller);
    if (inherits && execution.context === undefined) execution.context = this.#context;
    else this.#context = execution.context;
  }

  successor(caller: number): number {
    return this.hold(new Execution({ context: this.get<Execution>(caller).context }));
  }

  respond(
    caller: number,
    status: AgentResponse['status'],
    pending: number,
    approvals: number,
  ): number {
    const { text, usage } = this.get<Execution>(caller);
    const output_text = text ?? lastText(this.history.messages);
    const asking = this.get<Call[] | undefined>(approvals) ?? [];
    const response: AgentResponse =
      status === 'needs_approval'
        ? { status, output_text, usage, pendingApprovals: asking.map((call) => call.describe()) }
        : { status, output_text, usage };
    if (pending) response.pendingAsyncTools = this.get<PendingAsyncTool[]>(pending).map(summarise);
    return this.hold(response);
  }

  runEvent(caller: number, type: EventType, value: number, count: number): void {
    if (!this.emitter.wants(type)) return;
    this.emitter.emit(type, this.get(caller), detailsOf(type, this.get(value), count) as never);
  }
}

function lastText(messages: readonly Message[]): string {
  return messages.findLast((message) => message.role === 'assistant')?.content ?? '';
}

function summarise({ toolCallId, toolName, startTime, status }: PendingAsyncTool): PendingSummary {
  return { toolCallId, toolName, startTime, status };
}

type PendingSummary = NonNullable<AgentResponse['pendingAsyncTools']>[number];

function detailsOf(type: EventType, value: unknown, count: number): object {
  switch (type) {
    case 'execution:start':
      return {};
    case 'execution:complete':
      return { response: value };
    case 'execution:error':
      return { error: value };
    case 'async:continuation:limit':
      return { continuations: count };
    default: {
      const { message, results } = value as AsyncResults;
      const refs = results.map(({ toolCallId, toolName }) => ({ toolCallId, toolName }));
      return {
        results: refs,
        message,
        ...(type === 'async:results:injected' && { iteration: count }),
      };
    }
  }
}

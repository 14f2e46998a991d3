// What the engine asks of JavaScript about the model and the history.

import { refuseUnknown } from '../setup/check.js';
import type { Message, Model, ToolMessage, UserMessage } from '../types/model.js';
import type { ModelCallOverrides } from '../types/options.js';
import type {
  AgentResponse,
  AsyncResults,
  PendingAsyncTool,
  ToolResult,
} from '../types/results.js';
import { isRecord } from '../values/data.js';
import { storeMedia } from '../values/media.js';
import { Flag, Tag } from '../wasm/index.js';
import { Bridge } from './bridge.js';
import type { Call } from './call.js';
import type { EventType } from './emitter.js';
import { Execution } from './execution.js';
import { History } from './history.js';
import type { Answer } from './link.js';
import { ModelTurn, retryAfter } from './turn.js';

export class AgentBridge extends Bridge {
  readonly history = new History();
  model!: Model;

  beforeModelCall(caller: number, iteration: number): Answer {
    const { context, usage } = this.get<Execution>(caller);
    const call = { messages: [...this.history.view()], usage: { ...usage }, iteration, context };
    const ask = (): unknown => this.options.hooks?.onBeforeModelCall?.(call);
    return this.ask(ask, (overrides) => {
      if (!isRecord(overrides)) return Tag.Ok;
      const { messages, instructions, activeTools, toolChoice } = overrides as ModelCallOverrides;
      for (const name of activeTools ?? []) {
        if (!this.toolset.byName.has(name))
          refuseUnknown(`active tool "${name}"`, name, this.toolNames());
      }
      const copied = { messages: messages && [...messages], instructions, activeTools, toolChoice };
      return this.answer(Tag.Ok, copied);
    });
  }

  callModel(caller: number, overrides: number, allowsEager: number): number {
    const eager = !!allowsEager && (this.toolset.flags & Flag.Eager) !== 0;
    const turn = new ModelTurn(this, this.history, this.get(caller), this.get(overrides), eager);
    turn.start(this.model);
    return this.hold(turn);
  }

  nextStep(turn: number): Answer {
    return this.get<ModelTurn>(turn).steps.next();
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

  appendDelivery(delivery: number): void {
    const { message: text, results } = this.get<AsyncResults>(delivery);
    const media = results.flatMap((result) => result.media ?? []);
    const parts = media.map((each) => ({ type: 'media' as const, ...storeMedia(each) }));
    const content: UserMessage['content'] =
      parts.length > 0 ? [{ type: 'text', text }, ...parts] : text;
    this.history.append({ role: 'user', content, source: 'async-results' });
  }

  appendTurn(turn: number): void {
    const { message } = this.get<ModelTurn>(turn);
    // Providers refuse an empty message.
    if (message.content || message.toolCalls) this.history.append(message);
  }

  appendResult(result: number): void {
    const { toolCallId, toolName, status, content, media } = this.get<ToolResult>(result);
    const message: ToolMessage = { role: 'tool', toolCallId, toolName, status, content };
    if (media) message.media = media.map(storeMedia);
    this.history.append(message);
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
    const response: AgentResponse = {
      status,
      output_text: text ?? lastText(this.history.messages),
      usage,
    };
    if (pending) response.pendingAsyncTools = this.get<PendingAsyncTool[]>(pending).map(summarise);
    if (approvals)
      response.pendingApprovals = this.get<Call[]>(approvals).map((call) => call.forApproval());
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

// Each tool call as AG-UI wants it: a start, its arguments, an end, and only then a result.

import type { Agent, Message, ToolResult } from '../../index.js';
import { isFailure } from '../../wire/status.js';
import type { Send } from './events.js';
import { recordedArguments } from './recorded.js';

export type CallRef = { toolCallId: string; toolName: string };

export class Calls {
  readonly #agent: Agent;
  readonly #send: Send;
  /** The current turn's calls that have no result yet, and how much of each the client has. */
  readonly #open = new Map<string, 'name' | 'arguments' | 'all'>();
  /** The calls of a turn that paused, which the client has already. */
  readonly #paused = new Set<string>();

  constructor(agent: Agent, send: Send) {
    this.#agent = agent;
    this.#send = send;
  }

  /** Goes on from the last message that the client has. */
  follow(last: Message | undefined): void {
    if (last?.role === 'assistant') for (const { id } of last.toolCalls ?? []) this.#paused.add(id);
  }

  get allAnswered(): boolean {
    return this.#open.size === 0;
  }

  start({ toolCallId, toolName: toolCallName }: CallRef, parentMessageId: string): void {
    if (this.#open.has(toolCallId) || this.#paused.has(toolCallId)) return;
    this.#open.set(toolCallId, 'name');
    this.#send({ type: 'TOOL_CALL_START', toolCallId, toolCallName, parentMessageId });
  }

  writeArguments(toolCallId: string, delta: string): void {
    if (!delta || (this.#open.get(toolCallId) ?? 'all') === 'all') return;
    this.#open.set(toolCallId, 'arguments');
    this.#send({ type: 'TOOL_CALL_ARGS', toolCallId, delta });
  }

  /** Leaves an eager call open, since it starts before its turn is in the history. */
  endIfRecorded(toolCallId: string): void {
    if (recordedArguments(this.#agent, toolCallId)) this.#end(toolCallId);
  }

  answer({
    toolCallId,
    status,
    content,
  }: Pick<ToolResult, 'toolCallId' | 'status' | 'content'>): void {
    this.#end(toolCallId);
    this.#open.delete(toolCallId);
    const metadata = { status, ...(isFailure(status) && { tanstack: { state: 'output-error' } }) };
    const messageId = crypto.randomUUID();
    this.#send({
      type: 'TOOL_CALL_RESULT',
      messageId,
      role: 'tool',
      toolCallId,
      content,
      metadata,
    });
  }

  endAll(): void {
    for (const toolCallId of this.#open.keys()) {
      this.#end(toolCallId);
      this.#paused.add(toolCallId);
    }
    this.#open.clear();
  }

  #end(toolCallId: string): void {
    const sent = this.#open.get(toolCallId) ?? 'all';
    if (sent === 'all') return;
    if (sent === 'name') {
      this.writeArguments(
        toolCallId,
        JSON.stringify(recordedArguments(this.#agent, toolCallId) ?? {}),
      );
    }
    this.#open.set(toolCallId, 'all');
    this.#send({ type: 'TOOL_CALL_END', toolCallId });
  }
}

// An agent's events as AG-UI's, where every message is opened before use and closed after.

import type { Agent, AgentEvent, Message } from '../../index.js';
import { type CallRef, Calls } from './calls.js';
import { RESULTS_ID_PREFIX, type Send } from './events.js';
import { textOf } from './missed.js';

type Prose = 'text' | 'reasoning';

export class Transcript {
  readonly #send: Send;
  readonly #calls: Calls;
  /** The assistant message that the model's current turn goes into. */
  #turnId = crypto.randomUUID();
  #open: { kind: Prose; messageId: string } | undefined;

  constructor(agent: Agent, send: Send) {
    this.#send = send;
    this.#calls = new Calls(agent, send);
  }

  /** Begins with the history from `missed` on, which the client lacks. */
  catchUp(history: readonly Message[], missed: number): void {
    this.#calls.follow(history[missed - 1]);
    for (const message of history.slice(missed)) {
      if (message.role === 'user') this.#showResults(textOf(message.content));
      else if (message.role === 'tool') this.#calls.answer(message);
      else {
        this.#endTurn();
        this.#write('text', message.content);
        this.#closeMessage();
        for (const { id: toolCallId, name: toolName } of message.toolCalls ?? []) {
          this.#calls.start({ toolCallId, toolName }, this.#turnId);
        }
      }
    }
    this.#endTurn();
  }

  add(event: AgentEvent): void {
    switch (event.type) {
      case 'text:delta':
        this.#write('text', event.text);
        break;
      case 'reasoning:delta':
        this.#write('reasoning', event.text);
        break;
      case 'tool:call:start':
      case 'tool:call':
        this.#closeMessage();
        this.#calls.start(event, this.#turnId);
        break;
      case 'tool:call:delta':
        this.#calls.writeArguments(event.toolCallId, event.delta);
        break;
      case 'tool:approval':
      case 'tool:start':
        this.#calls.endIfRecorded(event.toolCallId);
        break;
      case 'tool:result':
        // A call that was skipped before it was read has had no other event.
        this.#calls.start(event, this.#turnId);
        this.#calls.answer(event.result);
        if (this.#calls.allAnswered) this.#endTurn();
        break;
      case 'tool:progress':
        this.#notify(event, event.data);
        break;
      case 'async:tool:complete':
      case 'async:tool:error':
      case 'async:tool:timeout':
      case 'async:tool:cancelled':
        this.#notify(event);
        break;
      case 'async:continuation:start':
      case 'async:results:injected':
        this.#showResults(event.message);
        break;
      case 'execution:complete':
      case 'execution:error':
        this.#endTurn();
    }
  }

  #write(kind: Prose, delta: string): void {
    if (!delta) return;
    const { messageId } = this.#open?.kind === kind ? this.#open : this.#openMessage(kind);
    const type = kind === 'text' ? 'TEXT_MESSAGE_CONTENT' : 'REASONING_MESSAGE_CONTENT';
    this.#send({ type, messageId, delta });
  }

  #openMessage(kind: Prose): { messageId: string } {
    this.#closeMessage();
    const messageId = kind === 'text' ? this.#turnId : crypto.randomUUID();
    if (kind === 'text') this.#send({ type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' });
    else {
      this.#send({ type: 'REASONING_START', messageId });
      this.#send({ type: 'REASONING_MESSAGE_START', messageId, role: 'reasoning' });
    }
    this.#open = { kind, messageId };
    return this.#open;
  }

  #closeMessage(): void {
    if (!this.#open) return;
    const { kind, messageId } = this.#open;
    this.#open = undefined;
    if (kind === 'text') this.#send({ type: 'TEXT_MESSAGE_END', messageId });
    else {
      this.#send({ type: 'REASONING_MESSAGE_END', messageId });
      this.#send({ type: 'REASONING_END', messageId });
    }
  }

  #notify({ type: name, toolCallId, toolName }: CallRef & { type: string }, data?: unknown): void {
    const value = { toolCallId, toolName };
    try {
      this.#send({ type: 'CUSTOM', name, value: { ...value, data } });
    } catch {
      // Progress that is not JSON is no reason to fail a run.
      this.#send({ type: 'CUSTOM', name, value });
    }
  }

  #showResults(delta: string): void {
    this.#endTurn();
    const messageId = RESULTS_ID_PREFIX + crypto.randomUUID();
    const metadata = { source: 'async-results' };
    this.#send({ type: 'TEXT_MESSAGE_START', messageId, role: 'user', metadata });
    this.#send({ type: 'TEXT_MESSAGE_CONTENT', messageId, delta });
    this.#send({ type: 'TEXT_MESSAGE_END', messageId });
  }

  #endTurn(): void {
    this.#closeMessage();
    this.#calls.endAll();
    this.#turnId = crypto.randomUUID();
  }
}

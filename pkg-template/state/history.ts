import { importMessages } from '../setup/messages.js';
import type { AssistantMessage, Message, MessageInput } from '../types/model.js';
import { deepFreeze } from '../values/data.js';
import { mintCallId } from './call.js';

/**
 * An agent's messages. Each is frozen when it is first shown, and the list is only appended to or
 * replaced, so the list and a length stand for the history at one moment without a copy.
 */
export class History {
  messages: Message[] = [];
  readonly #ids = new Set<string>();
  #view: readonly Message[] | undefined;
  /** How many messages are frozen at the top, and how many all the way down. */
  #shared = 0;
  #viewed = 0;

  /** An id that no other call has: this one, if it is usable. */
  claimId(wanted: unknown): string {
    const id = typeof wanted === 'number' ? String(wanted) : wanted;
    const { size } = this.#ids;
    const isFree = id && typeof id === 'string' && this.#ids.add(id).size > size;
    return isFree ? id : this.claimId(mintCallId());
  }

  releaseId(id: string): void {
    this.#ids.delete(id);
  }

  /** Checks messages at once, and gives the function that makes them the history. */
  prepare(messages: readonly MessageInput[], openCalls?: number): (idsInUse?: string[]) => void {
    const next = new History();
    const imported = importMessages(messages, (id) => next.claimId(id), openCalls);
    return (idsInUse = []) => {
      this.#ids.clear();
      for (const id of [...next.#ids, ...idsInUse]) this.#ids.add(id);
      this.messages = imported;
      this.#changedFrom(0);
    };
  }

  append(message: Message): void {
    this.messages.push(message);
    this.#view = undefined;
  }

  truncate(length: number): void {
    this.messages = this.messages.slice(0, length);
    this.#changedFrom(length);
  }

  /** A turn that can still be changed: this one, or its successor if it has been shown. */
  thaw(turn: AssistantMessage): AssistantMessage {
    if (!Object.isFrozen(turn)) return turn;
    const successor = { ...turn, toolCalls: (turn.toolCalls ?? []).map((call) => ({ ...call })) };
    const index = this.messages.lastIndexOf(turn);
    if (index < 0) return successor;
    this.messages = this.messages.with(index, successor);
    this.#changedFrom(index);
    return successor;
  }

  /** The history for a model. Freezing a megabyte of arguments would cost as much as parsing it. */
  share(): readonly Message[] {
    const { messages } = this;
    while (this.#shared < messages.length) Object.freeze(messages[this.#shared++]);
    return messages;
  }

  /** The history as something that nobody can change. */
  view(): readonly Message[] {
    const { messages } = this;
    while (this.#viewed < messages.length) deepFreeze(messages[this.#viewed++]);
    this.#view ??= Object.freeze(messages.slice());
    return this.#view;
  }

  #changedFrom(index: number): void {
    this.#shared = Math.min(this.#shared, index);
    this.#viewed = Math.min(this.#viewed, index);
    this.#view = undefined;
  }
}

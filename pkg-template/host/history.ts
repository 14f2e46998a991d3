import { importMessages } from '../setup/messages.js';
import type { AssistantMessage, Message, MessageInput } from '../types/model.js';
import { deepFreeze } from '../values/data.js';
import { mintCallId } from './call.js';

/**
 * An agent's messages. The list is only ever appended to, and is replaced for any other change,
 * so the list and a length stand for the history at one moment without a copy.
 */
export class History {
  messages: Message[] = [];
  readonly #ids = new Set<string>();
  #view: readonly Message[] | undefined;

  /** An id that no other call has: this one, if it is usable. */
  claimId(wanted: unknown): string {
    let id = typeof wanted === 'number' ? String(wanted) : wanted;
    if (!id || typeof id !== 'string' || this.#ids.has(id)) id = mintCallId();
    this.#ids.add(id as string);
    return id as string;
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
      this.#replace(imported);
    };
  }

  append(message: Message): void {
    this.messages.push(message);
    this.#view = undefined;
  }

  truncate(length: number): void {
    if (length < this.messages.length) this.#replace(this.messages.slice(0, length));
  }

  /** A turn that can still be changed: this one, or its successor if it has been shown. */
  thaw(turn: AssistantMessage): AssistantMessage {
    if (!Object.isFrozen(turn)) return turn;
    const successor = { ...turn, toolCalls: (turn.toolCalls ?? []).map((call) => ({ ...call })) };
    this.#replace(this.messages.map((message) => (message === turn ? successor : message)));
    return successor;
  }

  /** The history as something that nobody can change. */
  view(): readonly Message[] {
    this.#view ??= Object.freeze(this.messages.map(deepFreeze));
    return this.#view;
  }

  #replace(messages: Message[]): void {
    this.messages = messages;
    this.#view = undefined;
  }
}

import type { Message } from '../types/model.js';
import { chain, checksum } from '../values/checksum.js';
import { deepFreeze, sharedPrefix } from '../values/data.js';
import { toJson } from '../values/text.js';

/** A history as plain JSON, and its checksum. */
export type SavedHistory = { messages: Message[]; digest: number };

/** Copies and digests a history for one snapshot after another, doing each message once. */
export class Archive {
  #sources: readonly Message[] = [];
  readonly #copies: Message[] = [];
  /** The digest of the history up to each length. */
  readonly #digests = [chain([])];

  /** The messages must be frozen, so that one that has changed is another object. */
  save(messages: readonly Message[]): SavedHistory {
    const kept = sharedPrefix(this.#sources, messages);
    this.#sources = messages;
    this.#copies.length = kept;
    this.#digests.length = kept + 1;
    for (const message of messages.slice(kept)) {
      const json = deepFreeze(toJson(message));
      this.#copies.push(json);
      this.#digests.push(chain([checksum(json)], this.#digests.at(-1)));
    }
    return { messages: this.#copies.slice(), digest: this.#digests.at(-1) as number };
  }
}

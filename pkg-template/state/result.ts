import type { StoredMedia, ToolMessage } from '../types/model.js';
import type { Media, Status, ToolResult } from '../types/results.js';
import { storeMedia } from '../values/media.js';

/**
 * A result, with what the model sees of it kept apart from the object that the program gets.
 * A program may well trim that object before sending it on.
 */
export class Result {
  /** Which field the program gets {@link value} in, if any. */
  field: 'output' | 'error' | undefined;
  value: unknown;
  media: readonly Media[] | undefined;
  #shared: ToolResult | undefined;

  constructor(
    readonly call: { id: string; name: string },
    readonly status: Status,
    public content: string,
    readonly duration: number,
  ) {}

  /** The program's object: always the same one, and only made if it asks. */
  get shared(): ToolResult {
    if (this.#shared) return this.#shared;
    const { call, status, content, duration, field, value, media } = this;
    const shared: ToolResult = {
      toolCallId: call.id,
      toolName: call.name,
      status,
      content,
      duration,
    };
    if (field === 'output') shared.output = value;
    if (field === 'error') shared.error = value;
    if (media) shared.media = media.map((each) => ({ ...each }));
    this.#shared = shared;
    return shared;
  }

  get storedMedia(): StoredMedia[] | undefined {
    return this.media?.map(storeMedia);
  }

  toMessage(): ToolMessage {
    const { call, status, content, storedMedia } = this;
    const message: ToolMessage = {
      role: 'tool',
      toolCallId: call.id,
      toolName: call.name,
      status,
      content,
    };
    if (storedMedia) message.media = storedMedia;
    return message;
  }
}

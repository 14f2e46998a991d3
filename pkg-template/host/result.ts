import type { StoredMedia, ToolMessage } from '../types/model.js';
import type { ToolResult } from '../types/results.js';
import { storeMedia } from '../values/media.js';

/**
 * A result, with what the model sees of it kept apart from the object that the program gets.
 * A program may well trim that object before sending it on.
 */
export class Result {
  readonly toolCallId: string;
  readonly toolName: string;
  readonly status: ToolResult['status'];
  readonly duration: number;
  content: string;
  readonly #media: ToolResult['media'];

  constructor(readonly shared: ToolResult) {
    this.toolCallId = shared.toolCallId;
    this.toolName = shared.toolName;
    this.status = shared.status;
    this.duration = shared.duration;
    this.content = shared.content;
    this.#media = shared.media?.map((each) => ({ ...each }));
  }

  get media(): StoredMedia[] | undefined {
    return this.#media?.map(storeMedia);
  }

  toMessage(): ToolMessage {
    const { toolCallId, toolName, status, content, media } = this;
    const message: ToolMessage = { role: 'tool', toolCallId, toolName, status, content };
    if (media) message.media = media;
    return message;
  }
}

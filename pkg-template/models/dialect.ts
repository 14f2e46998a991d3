// Where providers differ in how they take media.

import type { LanguageModel, StoredMedia } from '../types/model.js';
import { filePart, isImage, isPdf, leftOut, locate } from '../wire/media.js';

/** How one language model wants its files. */
export class Dialect {
  /** Chat Completions takes only text in a result, and its providers would send base64 as text. */
  readonly resultsAreText: boolean;
  /** OpenAI's and Anthropic's APIs, which refuse a whole request over one file they cannot read. */
  readonly #picky: boolean;
  readonly #isV3: boolean;

  constructor(model: LanguageModel & { provider?: string }) {
    const api = model.provider?.split('.').at(-1) ?? '';
    this.resultsAreText = api === 'chat';
    this.#picky = ['chat', 'responses', 'messages'].includes(api);
    this.#isV3 = model.specificationVersion === 'v3';
  }

  /** A file that a user or the model put in a message. */
  file(media: StoredMedia): object {
    const part = filePart(locate(media));
    if (!this.#isV3) return part;
    return { ...part, data: part.data.type === 'url' ? part.data.url : part.data.data };
  }

  /** A tool's file, in a user message. */
  attachment(media: StoredMedia): object {
    return this.#note(media) ?? this.file(media);
  }

  /** A tool's file, in its result. */
  resultFile(media: StoredMedia): object {
    if (!this.#isV3) return this.attachment(media);
    const { mediaType, url, base64 } = locate(media);
    const kind = mediaType.startsWith('image/') ? 'image' : 'file';
    const part = url ? { type: `${kind}-url`, url } : { type: `${kind}-data`, data: base64 };
    return this.#note(media) ?? { ...part, mediaType };
  }

  #note(media: StoredMedia): object | undefined {
    if (!this.#picky || isImage(media.mediaType)) return undefined;
    const located = locate(media);
    if (isPdf(media.mediaType) && !(located.url && this.resultsAreText)) return undefined;
    return { type: 'text', text: leftOut(located) };
  }
}

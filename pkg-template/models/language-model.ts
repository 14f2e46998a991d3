// An AI SDK language model as a `Model`.

import type {
  LanguageModelV4,
  LanguageModelV4StreamPart,
  LanguageModelV4Usage,
  SharedV4ProviderMetadata,
} from '@ai-sdk/provider';
import type { LanguageModel, Model, Part, ProviderPart } from '../types/model.js';
import type { Usage } from '../types/results.js';
import { isRecord } from '../values/data.js';
import { storeMedia } from '../values/media.js';
import { toError } from '../values/text.js';
import { Dialect } from './dialect.js';
import { prompter } from './prompt.js';

type Block = ProviderPart & { text?: string; providerOptions?: SharedV4ProviderMetadata };

const UNFINISHED = ['interrupted', 'other', 'error'];

export function fromLanguageModel(model: LanguageModel, settings?: object): Model {
  const dialect = new Dialect(model);
  const callOptions = prompter(dialect);
  return async function* (request) {
    const options = { ...settings, ...callOptions(request) };
    // The two specifications differ only in how files are spelt, which the dialect sees to.
    const { stream } = await (model as LanguageModelV4).doStream(options);
    const reader = stream.getReader();
    const translator = new Translator();
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) {
        const part = translator.translate(next.value);
        if (part) yield part;
      }
    } finally {
      reader.cancel().catch(() => {});
    }
  };
}

/** Turns a provider's stream into parts, and keeps its blocks in order for the next request. */
class Translator {
  readonly #blocks: Block[] = [];
  readonly #open = new Map<string, Block>();
  /** The calls that have begun, and have had no arguments yet. */
  readonly #blank = new Set<string>();

  translate(part: LanguageModelV4StreamPart): Part | undefined {
    switch (part.type) {
      case 'text-start':
      case 'reasoning-start':
      case 'text-delta':
      case 'reasoning-delta':
      case 'text-end':
      case 'reasoning-end':
        return this.#prose(part);
      case 'tool-input-start':
        if (part.providerExecuted) return undefined;
        this.#blank.add(part.id);
        return { type: 'tool-call-start', id: part.id, name: part.toolName };
      case 'tool-input-delta':
        if (part.delta) this.#blank.delete(part.id);
        return { type: 'tool-call-delta', id: part.id, delta: part.delta };
      case 'tool-call': {
        if (part.providerExecuted) return undefined;
        this.#add({ type: 'tool-call' }, part.providerMetadata);
        // Providers write `{}` for arguments that never came, which hides a call that was cut off.
        const sent = this.#blank.delete(part.toolCallId) && part.input === '{}' ? '' : part.input;
        return { type: 'tool-call', id: part.toolCallId, name: part.toolName, arguments: sent };
      }
      case 'custom':
        this.#add({ type: part.type, kind: part.kind }, part.providerMetadata);
        return undefined;
      case 'file':
      case 'reasoning-file':
        this.#add({ type: part.type, ...storedFile(part) }, part.providerMetadata);
        return undefined;
      case 'finish':
        return this.#finish(part);
      case 'error':
        throw streamError(part.error);
      default:
        return undefined;
    }
  }

  #prose(
    part: Extract<
      LanguageModelV4StreamPart,
      { type: `${'text' | 'reasoning'}-${'start' | 'delta' | 'end'}` }
    >,
  ): Part | undefined {
    const type = part.type.startsWith('text') ? 'text' : 'reasoning';
    const key = type + part.id;
    let block = this.#open.get(key);
    if (!block || part.type.endsWith('start')) {
      block = this.#add({ type, text: '' });
      this.#open.set(key, block);
    }
    mergeMetadata(block, part.providerMetadata);
    if (!('delta' in part) || !part.delta) return undefined;
    block.text += part.delta;
    return { type, text: part.delta };
  }

  #add(block: Block, metadata?: SharedV4ProviderMetadata): Block {
    mergeMetadata(block, metadata);
    this.#blocks.push(block);
    return block;
  }

  #finish({
    finishReason,
    usage,
  }: Extract<LanguageModelV4StreamPart, { type: 'finish' }>): Part | undefined {
    // A provider also sends this when its connection merely closes, but then has no reason to give.
    if (!finishReason.raw && UNFINISHED.includes(finishReason.unified)) return undefined;
    const blocks = this.#blocks.filter((block) => block.text !== '' || block.providerOptions);
    const isOrdinary = (block: Block): boolean =>
      !block.providerOptions && ['text', 'tool-call'].includes(block.type);
    const providerParts = blocks.every(isOrdinary) ? undefined : blocks;
    return {
      type: 'finish',
      finishReason: finishReason.unified,
      usage: usageOf(usage),
      providerParts,
    };
  }
}

/** An error in a stream may be a plain object, whose fields say whether to try again. */
function streamError(reported: unknown): Error {
  const error = toError(reported);
  return error !== reported && isRecord(reported) ? Object.assign(error, reported) : error;
}

function mergeMetadata(block: Block, metadata: SharedV4ProviderMetadata | undefined): void {
  for (const provider in metadata) {
    block.providerOptions ??= {};
    block.providerOptions[provider] = { ...block.providerOptions[provider], ...metadata[provider] };
  }
}

function storedFile(
  part: Extract<LanguageModelV4StreamPart, { mediaType: string; data: unknown }>,
): object {
  const file = part.data;
  const isBare = typeof file === 'string' || ArrayBuffer.isView(file);
  const data = isBare
    ? (file as unknown as string)
    : file.type === 'url'
      ? String(file.url)
      : file.data;
  return storeMedia({ mediaType: part.mediaType, data });
}

function usageOf({ inputTokens, outputTokens }: LanguageModelV4Usage): Partial<Usage> {
  return {
    inputTokens: inputTokens.total,
    outputTokens: outputTokens.total,
    cacheReadTokens: inputTokens.cacheRead || undefined,
    cacheWriteTokens: inputTokens.cacheWrite || undefined,
    reasoningTokens: outputTokens.reasoning || undefined,
  } as Partial<Usage>;
}

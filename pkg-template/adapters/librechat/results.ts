// Our results in LibreChat's shapes.

import type { AsyncResults, Media, ToolResult } from '../../index.js';
import { locate, mediaOf, urlOf } from '../../wire/media.js';
import { errorMessageOf, isFailure } from '../../wire/status.js';
import type { Block, HostResult, InjectedMessage } from './host.js';

export function toHostResult(result: ToolResult): HostResult {
  const { toolCallId, content, media } = result;
  if (isFailure(result.status)) {
    return { toolCallId, status: 'error', content: '', errorMessage: errorMessageOf(result) };
  }
  const artifact = media && { artifact: { content: media.map(toBlock) } };
  return { toolCallId, status: 'success', content, ...artifact };
}

export function toInjectedMessage({ message, results }: AsyncResults): InjectedMessage {
  const blocks = mediaOf(results).map(toBlock);
  const text: Block = { type: 'text', text: message };
  const content = blocks.length > 0 ? [text, ...blocks] : message;
  return { role: 'user', content, source: 'hook', isMeta: true };
}

/** Images are the one kind of media that LibreChat converts for every provider. */
function toBlock(media: Media): Block {
  return media.mediaType.startsWith('image/')
    ? { type: 'image_url', image_url: { url: urlOf(locate(media)) } }
    : { type: 'text', text: `[${media.mediaType} attachment omitted]` };
}

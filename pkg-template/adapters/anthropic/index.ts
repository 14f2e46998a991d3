// Tools and results in the shapes of Anthropic's Messages API, for a loop on the official client.

import type {
  DocumentBlockParam,
  ImageBlockParam,
  MessageParam,
  TextBlockParam,
  Tool,
  ToolResultBlockParam,
} from '@anthropic-ai/sdk/resources/messages';
import type { Media, ToolDefinition, ToolResult } from '../../index.js';
import { isImage, isPdf, type Located, leftOut, locate, mediaOf } from '../../wire/media.js';
import { isFailure } from '../../wire/status.js';
import { checkResults, type Results } from '../common/check-results.js';

type Block = TextBlockParam | ImageBlockParam | DocumentBlockParam;

/** `executor.definitions()` as the `tools` of a request. */
export function anthropicTools(definitions: readonly ToolDefinition[]): Tool[] {
  return definitions.map(({ parameters, ...rest }) => ({ ...rest, input_schema: parameters }));
}

/** A batch's results, or background results, as the message to append, if there are any. */
export function anthropicMessages(results: Results): MessageParam[] {
  checkResults(results, 'anthropicMessages');
  if (!results) return [];
  if ('message' in results) {
    return [{ role: 'user', content: contentOf(results.message, mediaOf(results.results)) }];
  }
  return results.length > 0 ? [{ role: 'user', content: results.map(resultBlock) }] : [];
}

function resultBlock({ toolCallId, status, content, media }: ToolResult): ToolResultBlockParam {
  return {
    type: 'tool_result',
    tool_use_id: toolCallId,
    content: contentOf(content, media),
    ...(isFailure(status) && { is_error: true }),
  };
}

function contentOf(text: string, media: Media[] = []): string | Block[] {
  return media.length > 0 ? [{ type: 'text', text }, ...media.map(locate).map(fileBlock)] : text;
}

function fileBlock(file: Located): Block {
  const { mediaType, url, base64: data } = file;
  if (!isImage(mediaType) && !isPdf(mediaType)) return { type: 'text', text: leftOut(file) };
  if (url !== undefined)
    return { type: isImage(mediaType) ? 'image' : 'document', source: { type: 'url', url } };
  return isImage(mediaType)
    ? { type: 'image', source: { type: 'base64', media_type: mediaType, data } }
    : { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data } };
}

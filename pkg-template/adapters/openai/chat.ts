import type {
  ChatCompletionContentPart,
  ChatCompletionFunctionTool,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { Media, ToolDefinition } from '../../index.js';
import { isImage, isPdf, leftOut, locate, mediaHeading, mediaOf, urlOf } from '../../wire/media.js';
import { checkResults, type Results } from '../common/check-results.js';
import { inlinePdf } from './pdf.js';

/** `executor.definitions()` as the `tools` of a Chat Completions request. */
export function chatTools(definitions: readonly ToolDefinition[]): ChatCompletionFunctionTool[] {
  return definitions.map((definition) => ({ type: 'function', function: definition }));
}

/** A batch's results, or background results if there are any, as the messages to append. */
export function chatMessages(results: Results): ChatCompletionMessageParam[] {
  checkResults(results, 'chatMessages');
  if (!results) return [];
  if ('message' in results) {
    const { message } = results;
    const media = mediaOf(results.results);
    return [{ role: 'user', content: media.length > 0 ? parts(message, media) : message }];
  }
  const messages = results.map(({ toolCallId, content }): ChatCompletionMessageParam => {
    return { role: 'tool', tool_call_id: toolCallId, content };
  });
  // A tool message holds only text, and nothing may come between a turn's tool messages.
  const content = results.flatMap(({ toolCallId, media }) =>
    media ? parts(mediaHeading(toolCallId), media) : [],
  );
  return content.length > 0 ? [...messages, { role: 'user', content }] : messages;
}

function parts(text: string, media: Media[]): ChatCompletionContentPart[] {
  const files = media.map(locate).map((file): ChatCompletionContentPart => {
    if (isImage(file.mediaType)) return { type: 'image_url', image_url: { url: urlOf(file) } };
    if (isPdf(file.mediaType) && !file.url) return { type: 'file', file: inlinePdf(file) };
    return { type: 'text', text: leftOut(file) };
  });
  return [{ type: 'text', text }, ...files];
}

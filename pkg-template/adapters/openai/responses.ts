import type {
  FunctionTool,
  ResponseInputContent,
  ResponseInputItem,
} from 'openai/resources/responses/responses';
import type { Media, ToolDefinition } from '../../index.js';
import { isImage, isPdf, leftOut, locate, mediaOf, urlOf } from '../../wire/media.js';
import { checkResults, type Results } from '../common/check-results.js';
import { inlinePdf } from './pdf.js';

/** `executor.definitions()` as the `tools` of a Responses request. */
export function responsesTools(definitions: readonly ToolDefinition[]): FunctionTool[] {
  // Strict mode, this API's default, makes the model fill in every optional field.
  return definitions.map((definition) => ({ type: 'function', ...definition, strict: false }));
}

/** A batch's results, or background results if there are any, as the input items to append. */
export function responsesInput(results: Results): ResponseInputItem[] {
  checkResults(results, 'responsesInput');
  if (!results) return [];
  if ('message' in results) {
    return [{ role: 'user', content: contentOf(results.message, mediaOf(results.results)) }];
  }
  return results.map(({ toolCallId, content, media }) => ({
    type: 'function_call_output',
    call_id: toolCallId,
    output: contentOf(content, media),
  }));
}

function contentOf(text: string, media: Media[] = []): string | ResponseInputContent[] {
  const files = media.map(locate).map((file): ResponseInputContent => {
    if (isImage(file.mediaType))
      return { type: 'input_image', image_url: urlOf(file), detail: 'auto' };
    if (!isPdf(file.mediaType)) return { type: 'input_text', text: leftOut(file) };
    return { type: 'input_file', ...(file.url ? { file_url: file.url } : inlinePdf(file)) };
  });
  return files.length > 0 ? [{ type: 'input_text', text }, ...files] : text;
}

// An MCP result as what the model is shown.

import type { StoredMedia } from '../../index.js';

/** One block of a result. */
export type McpContent =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType?: string; text?: string; blob?: string } }
  | { type: 'resource_link'; uri: string; name: string; description?: string };

/** What a server answered, which is the `output` of a call. */
export interface McpResult {
  content: McpContent[];
  structuredContent?: unknown;
  isError?: boolean;
}

export function present(result: McpResult): { text: string; media: StoredMedia[] } {
  // A hook may have put anything in the result's place.
  if (!Array.isArray(result?.content))
    return { text: typeof result === 'string' ? result : JSON.stringify(result), media: [] };
  const { content, structuredContent } = result;
  const lines = content.map(textOf).filter(Boolean);
  const media = content.flatMap(mediaOf);
  // A server that writes text repeats its structured content there, and some repeat media in it.
  const hasText = content.some((block) => block.type === 'text' && block.text);
  const json = hasText ? undefined : JSON.stringify(structuredContent);
  if (json && !media.some(({ data }) => json.includes(data))) lines.unshift(json);
  return { text: lines.join('\n'), media };
}

function textOf(block: McpContent): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return `[${block.mimeType}]`;
    case 'resource': {
      const { uri, text } = block.resource;
      return text === undefined ? `[Resource ${uri}]` : `[Resource ${uri}]\n${text}`;
    }
    case 'resource_link':
      return `[Link to ${block.uri}] ${[block.name, block.description].filter(Boolean).join(': ')}`;
  }
}

function mediaOf(block: McpContent): StoredMedia[] {
  if (block.type === 'image' || block.type === 'audio')
    return [{ mediaType: block.mimeType, data: block.data }];
  if (block.type !== 'resource' || block.resource.blob === undefined) return [];
  const { mimeType = 'application/octet-stream', blob } = block.resource;
  return [{ mediaType: mimeType, data: blob }];
}

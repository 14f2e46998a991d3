// Our results in TanStack's shapes.

import {
  type ChatMiddlewareContext,
  type ContentPart,
  EventType,
  type ModelMessage,
  normalizeToolResult,
  type StreamChunk,
} from '@tanstack/ai';
import type { Media, ToolResult } from '../../index.js';
import { locate } from '../../wire/media.js';
import { errorMessageOf } from '../../wire/status.js';

/** What a tool returns to `chat()`: data stays data, for other middleware and for the client. */
export function outputOf({ content, output, media }: ToolResult): unknown {
  if (media) return withMedia(content, media);
  if (typeof output === 'string') return content;
  try {
    return JSON.parse(content);
  } catch {
    return content;
  }
}

/** What a tool throws to `chat()`, which acts on some errors, such as MCP's request for input. */
export function errorOf(result: ToolResult): Error {
  return result.error instanceof Error ? result.error : new Error(errorMessageOf(result));
}

export function withMedia(text: string, media: readonly Media[]): ContentPart[] {
  return [{ type: 'text', content: text }, ...media.map(toPart)];
}

function toPart(media: Media): ContentPart {
  const { mediaType: mimeType, url, base64 } = locate(media);
  const type = (['image', 'audio', 'video'] as const).find((kind) => mimeType.startsWith(kind));
  const source =
    url === undefined
      ? ({ type: 'data', value: base64, mimeType } as const)
      : ({ type: 'url', value: url, mimeType } as const);
  return { type: type ?? 'document', source };
}

export interface Outcome {
  toolCallId: string;
  ok: boolean;
  result?: unknown;
  metadata?: object | undefined;
}

/** The message that `chat()` itself would record for this outcome. */
export function resultMessage({ toolCallId, ok, result, metadata }: Outcome): ModelMessage {
  const tanstack = typeof result === 'string' ? { toolResultKind: 'text' } : undefined;
  return {
    role: 'tool',
    toolCallId,
    content: normalizeToolResult(result),
    ...(!ok && { error: Object(result).error }),
    ...((metadata ?? tanstack) && { metadata: { ...metadata, ...(tanstack && { tanstack }) } }),
  };
}

/** The event that `chat()` itself would send for this outcome. */
export function resultChunk(ctx: ChatMiddlewareContext, outcome: Outcome): StreamChunk {
  const { toolCallId, ok, result } = outcome;
  const content = normalizeToolResult(result);
  const tanstack = {
    ...(!ok && ({ state: 'output-error' } as const)),
    ...(typeof result === 'string' && ({ toolResultKind: 'text' } as const)),
  };
  const metadata = { ...outcome.metadata, ...(Object.keys(tanstack).length > 0 && { tanstack }) };
  return {
    type: EventType.TOOL_CALL_RESULT,
    timestamp: Date.now(),
    messageId: ctx.messages.findLast(({ role }) => role === 'assistant')?.id || toolCallId,
    toolCallId,
    role: 'tool',
    content: typeof content === 'string' ? content : JSON.stringify(content),
    ...(Object.keys(metadata).length > 0 && { metadata }),
  };
}

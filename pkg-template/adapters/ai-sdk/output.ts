// Results, between toolrun's form and the SDK's.

import type { ToolResultPart, UserModelMessage } from 'ai';
import type { AsyncResults, Media, ToolResult } from '../../index.js';
import { filePart, isImage, isPdf, leftOut, locate, mediaOf } from '../../wire/media.js';

export type SdkOutput = ToolResultPart['output'];

/** The `error` of a `tool-error` part. Its `cause` is what the tool threw, if it threw. */
export class ToolCallError extends Error {
  override readonly name = 'ToolCallError';
  /** How the call ended. */
  readonly status: ToolResult['status'];

  /** @internal */
  constructor({ content, status, error }: ToolResult) {
    super(content, { cause: error });
    this.status = status;
  }

  /** What the SDK shows the model. */
  override toString(): string {
    return this.message;
  }
}

/** The `output` of a `tool-result` part. */
export const sdkValueOf = ({ status, output, content }: ToolResult): unknown =>
  status === 'success' ? output : content;

/** What a tool's own `toModelOutput` gave, as text and media. */
export function fromSdkOutput(output: SdkOutput): { text: string; media: Media[] } {
  if (output.type === 'execution-denied') return { text: output.reason ?? '', media: [] };
  if (output.type !== 'content') {
    const { value } = output;
    return { text: typeof value === 'string' ? value : JSON.stringify(value), media: [] };
  }
  const texts: string[] = [];
  const media: Media[] = [];
  for (const part of output.value) {
    if (part.type === 'text') texts.push(part.text);
    else if (part.type !== 'file') {
      if ('data' in part) media.push(part);
      else texts.push(`[${'url' in part ? part.url : part.type}]`);
    } else if (part.data.type === 'text') texts.push(part.data.text);
    else if (part.data.type === 'reference') texts.push(leftOut(part));
    else {
      const data = part.data.type === 'url' ? String(part.data.url) : part.data.data;
      const { mediaType } = part;
      media.push({ mediaType, data: data instanceof ArrayBuffer ? new Uint8Array(data) : data });
    }
  }
  return { text: texts.join('\n'), media };
}

export function toSdkOutput({ content: text, media }: ToolResult): SdkOutput {
  if (!media) return { type: 'text', value: text };
  return { type: 'content', value: [{ type: 'text', text }, ...media.map(locate).map(filePart)] };
}

export function toUserMessage({ message: text, results }: AsyncResults): UserModelMessage {
  const files = mediaOf(results).map(locate);
  const parts = files.map((file) =>
    isImage(file.mediaType) || isPdf(file.mediaType)
      ? { type: 'file' as const, mediaType: file.mediaType, data: file.url ?? file.base64 }
      : { type: 'text' as const, text: leftOut(file) },
  );
  return { role: 'user', content: parts.length > 0 ? [{ type: 'text', text }, ...parts] : text };
}

// Media as providers take it.

import type { Media, ToolResult } from '../types/results.js';
import { storeMedia } from '../values/media.js';

/** Media by where it is: at a URL, or here as base64. */
export type Located = { mediaType: string } & (
  | { url: string; base64?: undefined }
  | { base64: string; url?: undefined }
);

const IMAGES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;

export function locate(media: Media): Located {
  const { mediaType, data } = storeMedia(media);
  if (/^https?:\/\//.test(data) && URL.canParse(data)) return { mediaType, url: data };
  return { mediaType, base64: data.replace(/^data:[^,]*;base64,/, '') };
}

/** The URL that media came with, or else a data URL. */
export const urlOf = ({ mediaType, url, base64 }: Located): string =>
  url ?? `data:${mediaType};base64,${base64}`;

/** All the media of some results, for the one message that carries them. */
export const mediaOf = (results: readonly ToolResult[]): Media[] =>
  results.flatMap(({ media = [] }) => media);

/** Whether this is a kind of image that both OpenAI and Anthropic read. */
export function isImage(mediaType: string): mediaType is (typeof IMAGES)[number] {
  return (IMAGES as readonly string[]).includes(mediaType);
}

export const isPdf = (mediaType: string): boolean => mediaType === 'application/pdf';

/** Stands in for media that the provider would refuse, along with every later request. */
export function leftOut({ mediaType, url }: Pick<Located, 'mediaType' | 'url'>): string {
  return `[${mediaType} content${url ? ` at ${url}` : ''} cannot be shown to this model]`;
}

/** Introduces a result's media where it has to travel in a user message. */
export const mediaHeading = (toolCallId: string): string => `Media from tool call ${toolCallId}:`;

/** Media as the AI SDK's file part, of specification v4. */
export function filePart(media: Located): { type: 'file'; mediaType: string; data: FileData } {
  const data: FileData =
    media.url === undefined
      ? { type: 'data', data: media.base64 }
      : { type: 'url', url: new URL(media.url) };
  return { type: 'file', mediaType: media.mediaType, data };
}

type FileData = { type: 'data'; data: string } | { type: 'url'; url: URL };

import type { Media } from '../../index.js';
import { storeMedia } from '../../values/media.js';

/** The URL that media came with, or else a data URL. Base64 has no colon. */
export function mediaUrl(media: Media): string {
  const { mediaType, data } = storeMedia(media);
  return data.includes(':') ? data : `data:${mediaType};base64,${data}`;
}

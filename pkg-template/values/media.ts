import type { StoredMedia } from '../types/model.js';
import type { Media } from '../types/results.js';

export function checkMedia(media: Media): Media {
  const { mediaType, data } = media ?? {};
  if (typeof mediaType === 'string' && (typeof data === 'string' || isBytes(data))) {
    return { mediaType, data };
  }
  throw new TypeError('Media must be { mediaType, data }, with data a string or a Uint8Array');
}

/** Unlike `instanceof`, this also knows the bytes of another realm. */
const isBytes = (data: Uint8Array): boolean =>
  ArrayBuffer.isView(data) && data[Symbol.toStringTag] === 'Uint8Array';

/** Media as plain JSON. */
export function storeMedia({ mediaType, data }: Media): StoredMedia {
  return { mediaType, data: typeof data === 'string' ? data : toBase64(data) };
}

function toBase64(bytes: Uint8Array): string {
  const step = 8192; // Well within the limit on a call's arguments.
  let binary = '';
  for (let at = 0; at < bytes.length; at += step) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + step));
  }
  return btoa(binary);
}

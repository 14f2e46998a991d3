import type { Located } from '../../models/media.js';

export const urlOf = ({ mediaType, url, base64 }: Located): string =>
  url ?? `data:${mediaType};base64,${base64}`;

/** A PDF sent inline, for which both APIs insist on a name. */
export const inlinePdf = (media: Located): { filename: string; file_data: string } => ({
  filename: 'document.pdf',
  file_data: urlOf(media),
});

import { type Located, urlOf } from '../../wire/media.js';

/** A PDF sent inline, for which both APIs insist on a name. */
export const inlinePdf = (media: Located): { filename: string; file_data: string } => ({
  filename: 'document.pdf',
  file_data: urlOf(media),
});

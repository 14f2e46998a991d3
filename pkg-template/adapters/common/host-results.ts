// Results as hosts want them: most know only success and failure, and word failures themselves.

import type { ToolResult } from '../../index.js';

/** What went wrong, without the prefix that the host will add again. */
export const errorMessageOf = ({ status, content }: ToolResult): string =>
  status === 'error' ? content.replace(/^Error: /, '') : content;

/**
 * Whether a hook's failure may be behind this result. The host would show it as the tool's
 * failure, so it has to wait until the batch has ended well.
 */
export const mayPrecedeFailure = ({ status }: ToolResult): boolean =>
  status === 'skipped' || status === 'withheld';

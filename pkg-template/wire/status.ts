// Results as providers and hosts take them: most know only success and failure.

import type { Status, ToolResult } from '../types/results.js';

/** Whether a call counts as failed. One that is withheld did run. */
export function isFailure(status: Status): boolean {
  return status !== 'success' && status !== 'running' && status !== 'withheld';
}

/** What went wrong, for a reader that will put its own `Error: ` before it. */
export function errorMessageOf({ content }: Pick<ToolResult, 'content'>): string {
  return content.replace(/^Error: /, '');
}

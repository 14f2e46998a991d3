import type { Status } from '../types/results.js';

/** Whether a provider is told that a call failed. One that is withheld did run. */
export function isFailure(status: Status): boolean {
  return status !== 'success' && status !== 'running' && status !== 'withheld';
}

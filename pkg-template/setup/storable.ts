import { DEEPEST } from '../values/data.js';
import { toJson } from '../values/text.js';
import { refuse } from './check.js';

/** A message holds a call's arguments a few levels down. */
const LIMIT = DEEPEST + 8;

/** A copy for the history: plain JSON, and shallow enough that no later walk runs out of stack. */
export function storable<T>(value: T, field: string): T {
  if (!fits(value, LIMIT)) refuse(field, `is cyclic, or more than ${DEEPEST} levels deep.`);
  return toJson(value);
}

function fits(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((item) => fits(item, levels - 1));
}

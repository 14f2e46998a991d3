import { DEEPEST } from '../values/data.js';
import { toJson } from '../values/text.js';
import { refuse } from './check.js';

/** A message holds a call's arguments a few levels down. */
const LIMIT = DEEPEST + 8;

/** A copy for the history: plain JSON, and shallow enough that no later walk runs out of stack. */
export function storable<T>(value: T, field: string): T {
  const tooDeep = (): never => refuse(field, `is nested more than ${DEEPEST} levels deep.`);
  try {
    const json = toJson(value);
    return fits(json, LIMIT) ? json : tooDeep();
  } catch (error) {
    if (error instanceof RangeError && /stack/.test(error.message)) tooDeep();
    throw error;
  }
}

function fits(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((item) => fits(item, levels - 1));
}

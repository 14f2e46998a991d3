// The shape of a stored snapshot, checked before the engine reads it.

import type { Snapshot } from '../types/options.js';
import { BOOLEAN, check, LIST, OBJECT, type Rule, type Rules, refuse, TEXT } from './check.js';

const WHOLE: Rule = [(value) => Number.isSafeInteger(value) && value >= 0, 'a whole number'];
const TIME: Rule = [Number.isFinite, 'a time'];

const SNAPSHOT: Rules = {
  revision: WHOLE,
  messages: LIST,
  batch: LIST,
  background: LIST,
  due: BOOLEAN,
  continuations: WHOLE,
  checksum: WHOLE,
};
const ENTRY: Rules = {
  call: OBJECT,
  state: TEXT,
  status: TEXT,
  result: OBJECT,
  since: TIME,
  deadline: TIME,
};

/** A store may keep fields of its own beside ours. */
const others = (): boolean => true;

export function checkShape(
  snapshot: Record<string, unknown>,
): asserts snapshot is Snapshot & { batch: unknown[] } {
  for (const field in SNAPSHOT) if (snapshot[field] === undefined) refuse(field, 'is missing.');
  check(() => 'snapshot', snapshot, SNAPSHOT, others);
  for (const list of ['batch', 'background']) {
    for (const [index, entry] of (snapshot[list] as unknown[]).entries()) {
      check(() => `${list}[${index}]`, entry, ENTRY, others);
    }
  }
}

// What a stored snapshot has around the engine's part: the history, and a checksum of both.

import { checkShape } from '../setup/snapshot.js';
import type { Snapshot } from '../types/options.js';
import { chain, checksum } from '../values/checksum.js';
import { isRecord } from '../values/data.js';
import { messageOf } from '../values/text.js';
import { Core } from '../wasm/index.js';
import type { SavedHistory } from './archive.js';

type State = Pick<Snapshot, 'version' | 'revision'> & Record<string, unknown>;

/** Has `load` read a snapshot. Whatever is wrong with it is thrown, with the cause named. */
export function open(
  stored: Snapshot | string,
  load: (snapshot: Snapshot & { batch: unknown[] }) => void,
): void {
  try {
    const snapshot: unknown = typeof stored === 'string' ? JSON.parse(stored) : stored;
    if (!isRecord(snapshot)) throw new Error('it is not an object');
    Core.checkVersion(
      Number.isInteger(snapshot.version) ? Math.max(0, Number(snapshot.version)) : 0,
    );
    checkShape(snapshot);
    load(snapshot);
    // Last, since every check above can name the damage more exactly.
    if (snapshot.checksum !== digestOf(snapshot, checksum(snapshot.messages))) {
      throw new Error('it does not match its checksum, so it was edited or cut short');
    }
  } catch (error) {
    const cause = messageOf(error).replace(/^toolrun: /, '');
    const kind = error instanceof SyntaxError ? 'it is not whole JSON: ' : '';
    throw new Error(`toolrun: the snapshot cannot be restored: ${kind}${cause}`, {
      cause: error,
    });
  }
}

export function seal(state: State, { messages, digest }: SavedHistory): Snapshot {
  return { ...state, messages, checksum: digestOf(state, digest) };
}

/** Leaves out the revision and unknown fields, which are a store's to manage. */
function digestOf(state: Record<string, unknown>, history: number): number {
  const { version, batch, background, due, continuations } = state;
  return chain([checksum([version, batch, background, due, continuations]), history]);
}

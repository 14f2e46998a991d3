import type { Event } from '@ag-ui/core';

/** Spells the protocol's enum as plain strings, so that no code of its package is loaded. */
type Plain<E> = E extends { type: infer Type extends string }
  ? Omit<E, 'type'> & { type: `${Type}` }
  : never;

/** One event of the AG-UI protocol. */
export type AgUiEvent = Plain<Event>;

/** How the id of a message of background results begins. It has the role `user`, but is ours. */
export const RESULTS_ID_PREFIX = 'async-results-';

/** Puts one event on the wire. Throws if it is not JSON. */
export type Send = (event: AgUiEvent) => void;

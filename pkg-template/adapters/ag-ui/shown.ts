// What a client is shown of a call that waits for approval. A before-hook may have put a key in
// its arguments, and the client is to see no more than the model has.

import type { Agent, Arguments, PendingApproval } from '../../index.js';
import { recordedArguments } from './recorded.js';

/** Gives the arguments that a client is shown for a call. */
export type Show = (approval: PendingApproval) => Arguments;

/** Shows each value as it will run, or else says that it is the server's, and never another. */
export function concealing(agent: Agent): Show {
  const definitions = new Map(agent.definitions().map((tool) => [tool.name, tool]));
  return ({ toolCallId, toolName, args }) => {
    const written = recordedArguments(agent, toolCallId);
    // The definition has the defaults that a schema fills in.
    const known = new Set(leavesOf([written, definitions.get(toolName)]));
    return conceal(JSON.parse(JSON.stringify(args)), written, known) as Arguments;
  };
}

function conceal(value: unknown, written: unknown, known: Set<unknown>): unknown {
  if (isBranch(value)) {
    const inner = (item: unknown, key: string | number): unknown =>
      conceal(
        item,
        isBranch(written) && Object.hasOwn(written, key) ? written[key] : undefined,
        known,
      );
    if (Array.isArray(value)) return value.map(inner);
    return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, inner(it, key)]));
  }
  if (value === null || typeof value === 'boolean' || known.has(value)) return value;
  if (written === undefined) return '(set by the server)';
  // An amount that was capped, or text that was trimmed.
  const isAdjusted =
    typeof value === typeof written &&
    (typeof value !== 'string' || String(written).includes(value));
  return isAdjusted ? value : `(changed by the server from ${JSON.stringify(written)})`;
}

const isBranch = (value: unknown): value is Arguments =>
  typeof value === 'object' && value !== null;

function leavesOf(value: unknown, leaves: unknown[] = []): unknown[] {
  if (isBranch(value)) for (const item of Object.values(value)) leavesOf(item, leaves);
  else leaves.push(value);
  return leaves;
}

import type { AnyContext, Arguments, Tool } from './types/tools.js';

export { Agent, type ApprovalDecisions } from './agent.js';
export { Executor } from './executor.js';
export type * from './types/events.js';
export type * from './types/model.js';
export type * from './types/options.js';
export type * from './types/results.js';
export type * from './types/tools.js';

/** Returns its argument, with `args` inferred from the schema. A plain object works too. */
export function tool<Args = Arguments, Context = AnyContext, Output = AnyContext>(
  definition: Tool<Args, Context, Output>,
): Tool<Args, Context, Output> {
  return definition;
}

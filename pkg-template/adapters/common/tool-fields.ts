import type { Tool } from '../../index.js';

/**
 * A tool's fields, to make a changed tool of. A spread would lose the methods and getters of a class
 * instance, `needsApproval` among them.
 */
export function fieldsOf<Args, Context, Output>(
  tool: Tool<Args, Context, Output>,
): Tool<Args, Context, Output> {
  const fields: Record<string, unknown> = {};
  let holder: object | null = tool;
  for (; holder && Object.getPrototypeOf(holder); holder = Object.getPrototypeOf(holder)) {
    for (const key of Object.getOwnPropertyNames(holder)) fields[key] = Reflect.get(tool, key);
  }
  for (const key of ['execute', 'lock', 'needsApproval', 'toModelOutput'] as const) {
    const method = tool[key];
    if (typeof method === 'function') fields[key] = method.bind(tool);
  }
  return { ...tool, ...fields };
}

// A program's tools, checked and in one spelling.

import type { AnyTool, Tool, ToolDefinition } from '../types/tools.js';
import { isRecord } from '../values/data.js';
import { Flag } from '../wasm/index.js';
import {
  BOOLEAN,
  check,
  DELAY,
  FUNCTION,
  LIMIT,
  lookalike,
  type Rules,
  refuse,
  refuseUnknown,
  TEXT,
  TIMEOUT,
} from './check.js';
import type { Options } from './options.js';
import { type Schema, schemaOf } from './schema.js';

export const isLockKeys = (keys: unknown): keys is string | string[] =>
  [keys].flat().every((key) => typeof key === 'string');

const RULES: Rules = {
  name: TEXT,
  description: TEXT,
  parameters: [(value) => Object(value) === value || value === null, 'a schema'],
  execute: FUNCTION,
  blocking: BOOLEAN,
  backgroundAfterMs: DELAY,
  timeout: TIMEOUT,
  retry: { attempts: LIMIT, delayMs: DELAY },
  lock: [(value) => typeof value === 'function' || isLockKeys(value), 'a key, keys or a function'],
  needsApproval: [
    (value) => ['boolean', 'function'].includes(typeof value),
    'a boolean or a function',
  ],
  eager: BOOLEAN,
  toModelOutput: FUNCTION,
};

/** Other libraries' names for options that a tool would be unsafe without. */
const FOREIGN: Record<string, string> = {
  inputSchema: 'parameters',
  input_schema: 'parameters',
  requiresApproval: 'needsApproval',
};

/** One tool as it was when it was registered. */
export class Entry {
  readonly name: string;
  readonly schema: Schema;
  readonly flags: number;
  readonly execute: Tool['execute'];
  readonly options: Tool;

  constructor(
    /** The program's own object, which its methods get as `this`. */
    readonly source: AnyTool,
    index: number,
  ) {
    const tool = flatten(source);
    const field = (): string => `tools[${index}]${tool?.name ? ` (${tool.name})` : ''}`;
    check(field, tool, RULES, (key) => isExtra(key, tool, field));
    if (!tool.name) refuse(field(), 'needs a name.');
    if (tool.retry && !tool.retry.attempts) refuse(`${field()}.retry`, 'needs attempts.');
    this.name = tool.name;
    this.schema = schemaOf(tool.parameters, () => `${field()}.parameters`);
    this.flags = flagsOf(tool);
    this.execute = tool.execute;
    this.options = tool;
  }

  get definition(): ToolDefinition {
    const { name, description } = this.options;
    const parameters = this.schema.json;
    return description === undefined ? { name, parameters } : { name, description, parameters };
  }
}

export class Toolset {
  readonly byName = new Map<string, Entry>();
  /** The flags that any tool has. */
  readonly flags: number = 0;
  #definitions: ToolDefinition[] | undefined;

  constructor(tools: readonly AnyTool[], options: Options, canPause: boolean) {
    if (!Array.isArray(tools)) refuse('tools', 'must be an array.');
    for (let index = 0; index < tools.length; index++) {
      const entry = new Entry(tools[index], index);
      const { name, flags } = entry;
      if (this.byName.has(name)) refuse('tools', `has two named "${name}". Rename one.`);
      if (flags & Flag.Hosted && !options.onToolExecute) {
        refuse(`tool "${name}"`, 'has no execute. Give it one, or pass onToolExecute to run it.');
      }
      if (flags & Flag.Guarded && !canPause && !options.hooks?.onApproval) {
        refuse(`tool "${name}"`, 'has needsApproval, so an Executor needs hooks.onApproval.');
      }
      this.byName.set(name, entry);
      this.flags |= flags;
    }
  }

  /** Those of the tools that have these names. */
  only(names: readonly string[]): Toolset {
    const subset = new Toolset([], {}, true);
    const wanted = new Set(names);
    for (const [name, entry] of this.byName)
      if (wanted.delete(name)) subset.byName.set(name, entry);
    for (const name of wanted)
      refuseUnknown(`active tool "${name}"`, name, [...this.byName.keys()]);
    return subset;
  }

  get definitions(): ToolDefinition[] {
    this.#definitions ??= Array.from(this.byName.values(), (entry) => entry.definition);
    return this.#definitions;
  }
}

function flatten(tool: AnyTool): Tool {
  if (!isRecord(tool) || !isRecord(tool.definition)) return tool as Tool;
  const { definition, execute, ...outer } = tool;
  const { type: _type, function: described, ...options } = definition;
  return { ...outer, ...options, ...(described as object), execute } as Tool;
}

/** A tool may carry fields of its own, but not one that was surely meant as an option. */
function isExtra(key: string, tool: Tool, field: () => string): boolean {
  const meant = Object.hasOwn(FOREIGN, key) ? FOREIGN[key] : undefined;
  if (meant && !(meant in tool)) refuse(`${field()}.${key}`, `is called ${meant} here.`);
  return !lookalike(
    key,
    Object.keys(RULES).filter((known) => !(known in tool)),
  );
}

function flagsOf(tool: Tool): number {
  const { lock, timeout, backgroundAfterMs, retry } = tool;
  const lockFlag = typeof lock === 'function' ? Flag.ComputedLock : Flag.FixedLock;
  return (
    Flag.Known |
    (tool.blocking === false ? Flag.Background : 0) |
    (tool.execute ? 0 : Flag.Hosted) |
    (tool.eager ? Flag.Eager : 0) |
    (tool.needsApproval ? Flag.Guarded : 0) |
    (lock === undefined ? 0 : lockFlag) |
    ((timeout ?? backgroundAfterMs ?? retry) === undefined ? 0 : Flag.Timed)
  );
}

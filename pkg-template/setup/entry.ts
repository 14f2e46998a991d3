// One of a program's tools, checked and in one spelling.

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
  refuseForeign,
  TEXT,
  TIMEOUT,
} from './check.js';
import { type Schema, schemaOf } from './schema.js';

export const isLockKeys = (keys: unknown): keys is string | string[] =>
  [keys].flat().every((key) => typeof key === 'string');

const RULES: Rules = {
  name: TEXT,
  description: [(value) => typeof value === 'string' || value === null, 'a string'],
  parameters: [(value) => Object(value) === value || value === null, 'a schema'],
  // A generator's body would never run.
  execute: [
    (value) => typeof value === 'function' && !/Generator/.test(value[Symbol.toStringTag]),
    'a function that is no generator (ctx.progress reports progress)',
  ],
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

const OPTIONS = Object.keys(RULES) as (keyof Tool)[];

/** Other libraries' names for options that a tool would be unsafe without. */
const FOREIGN: Record<string, string> = {
  inputSchema: 'parameters',
  input_schema: 'parameters',
  background: 'blocking',
  retries: 'retry',
  requiresApproval: 'needsApproval',
};

/** One tool as it was when it was registered. */
export class Entry {
  static readonly #known = new WeakMap<object, Entry>();
  readonly name: string;
  readonly schema: Schema;
  readonly flags: number;
  readonly definition: ToolDefinition;
  readonly options: Tool;

  /** Checks a tool once, however many conversations use it, unless it is changed meanwhile. */
  static of(source: AnyTool, index: number): Entry {
    const tool = flatten(source);
    let entry = Entry.#known.get(source);
    if (!entry || !isSame(entry.options, tool)) {
      entry = new Entry(source, tool, index);
      Entry.#known.set(source, entry);
    }
    return entry;
  }

  private constructor(
    /** The program's own object, which its methods get as `this`. */
    readonly source: AnyTool,
    tool: Tool,
    index: number,
  ) {
    const field = (): string => `tools[${index}]${tool?.name ? ` (${tool.name})` : ''}`;
    check(field, tool, RULES, (key) => isOwnField(key, tool));
    refuseForeign(tool, FOREIGN, field());
    const { name, description, retry } = tool;
    if (!name) refuse(field(), 'needs a name.');
    if (retry && !retry.attempts) refuse(`${field()}.retry`, 'needs attempts.');
    this.name = name;
    this.schema = schemaOf(tool.parameters, () => `${field()}.parameters`);
    this.flags = flagsOf(tool);
    this.definition = Object.freeze({
      name,
      ...(typeof description === 'string' && { description }),
      parameters: this.schema.json,
    });
    this.options = Object.fromEntries(OPTIONS.map((key) => [key, tool[key]])) as unknown as Tool;
  }
}

// Spelt out, since a loop over the names takes ten times as long, for each tool at each `create`.
function isSame(a: Tool, b: Tool): boolean {
  return (
    a.name === b.name &&
    a.description === b.description &&
    a.parameters === b.parameters &&
    a.execute === b.execute &&
    a.blocking === b.blocking &&
    a.backgroundAfterMs === b.backgroundAfterMs &&
    a.timeout === b.timeout &&
    a.retry === b.retry &&
    a.lock === b.lock &&
    a.needsApproval === b.needsApproval &&
    a.eager === b.eager &&
    a.toModelOutput === b.toModelOutput
  );
}

function flatten(tool: AnyTool): Tool {
  if (!isRecord(tool) || !isRecord(tool.definition)) return tool as Tool;
  const { definition, execute, ...outer } = tool;
  const { type: _type, function: described, ...options } = definition;
  return { ...outer, ...options, ...(described as object), execute } as Tool;
}

/** A tool may carry fields of its own, but not one that was surely meant as an option. */
function isOwnField(key: string, tool: Tool): boolean {
  return !lookalike(
    key,
    OPTIONS.filter((known) => !(known in tool) && known[0] === key[0]?.toLowerCase()),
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

import type { AnyTool, ToolDefinition } from '../types/tools.js';
import { Flag } from '../wasm/index.js';
import { refuse, refuseUnknown } from './check.js';
import { Entry } from './entry.js';
import type { Options } from './options.js';

/** A conversation's tools. */
export class Toolset {
  readonly byName = new Map<string, Entry>();
  /** The flags that any tool has. */
  readonly flags: number = 0;
  #definitions: ToolDefinition[] | undefined;

  constructor(tools: readonly AnyTool[], options: Options, canPause: boolean) {
    if (!Array.isArray(tools)) refuse('tools', 'must be an array.');
    for (let index = 0; index < tools.length; index++) {
      const entry = Entry.of(tools[index], index);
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
    this.#definitions ??= [...this.byName.values()].map((entry) => entry.definition);
    return this.#definitions;
  }
}

import type { AnyTool, ToolDefinition } from '../types/tools.js';
import { sharedPrefix } from '../values/data.js';
import { Flag } from '../wasm/index.js';
import { refuse, refuseUnknown } from './check.js';
import { Entry } from './entry.js';
import type { Kept } from './options.js';

const known = new WeakMap<object, Toolset>();

/** Some tools. It never changes, so conversations that are given the same list share one. */
export class Toolset {
  readonly byName = new Map<string, Entry>();
  readonly definitions: readonly ToolDefinition[];
  /** The flags that any tool has. */
  readonly flags: number = 0;
  readonly #entries: readonly Entry[];

  private constructor(entries: readonly Entry[]) {
    for (const entry of entries) {
      if (this.byName.has(entry.name))
        refuse('tools', `has two named "${entry.name}". Rename one.`);
      this.byName.set(entry.name, entry);
      this.flags |= entry.flags;
    }
    this.#entries = entries;
    this.definitions = Object.freeze(entries.map((entry) => entry.definition));
  }

  /** Checks tools, and that a conversation with these options can run them. */
  static of(tools: readonly AnyTool[], options: Kept, canPause: boolean): Toolset {
    if (!Array.isArray(tools)) refuse('tools', 'must be an array.');
    const entries = Array.from(tools).map(Entry.of);
    let toolset = known.get(tools);
    if (toolset === undefined || !toolset.#consistsOf(entries)) {
      toolset = new Toolset(entries);
      known.set(tools, toolset);
    }
    if (!options.onToolExecute)
      toolset.#refuseAny(
        Flag.Hosted,
        'has no execute. Give it one, or pass onToolExecute to run it.',
      );
    if (!canPause && !options.hooks?.onApproval)
      toolset.#refuseAny(Flag.Guarded, 'has needsApproval, so an Executor needs hooks.onApproval.');
    return toolset;
  }

  /** Those of the tools that have these names. */
  only(names: readonly string[]): Toolset {
    const wanted = new Set(names);
    const subset = new Toolset(this.#entries.filter(({ name }) => wanted.delete(name)));
    for (const name of wanted)
      refuseUnknown(`active tool "${name}"`, name, [...this.byName.keys()]);
    return subset;
  }

  #consistsOf(entries: readonly Entry[]): boolean {
    return (
      entries.length === this.#entries.length &&
      sharedPrefix(entries, this.#entries) === entries.length
    );
  }

  #refuseAny(flag: Flag, problem: string): void {
    if (!(this.flags & flag)) return;
    refuse(`tool "${this.#entries.find(({ flags }) => flags & flag)?.name}"`, problem);
  }
}

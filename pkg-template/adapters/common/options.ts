// An adapter's options, and the executor that is made of them.

import {
  type Arguments,
  Executor,
  type ExecutorOptions,
  type Hooks,
  type ToolOptions,
} from '../../index.js';
import type { HostRunOptions } from './host-run.js';

/** `Executor`'s options, for a host that has tools of its own. */
export interface HostToolsOptions<Context>
  extends Omit<ExecutorOptions<Context>, 'tools' | 'onToolExecute'> {
  /** How to run the host's tools, by their names. Those left out get the defaults. */
  tools?: Readonly<Record<string, Omit<ToolOptions<Arguments, Context>, 'eager'>>> | undefined;
}

/** An executor of the options that are not the adapter's own. */
export function executorOf<Context>(
  options: ExecutorOptions<Context> & HostRunOptions<Context>,
): Executor<Context> {
  const { onExecutor: _onExecutor, onUndelivered: _onUndelivered, ...rest } = options;
  return Executor.create(rest);
}

/** Throws for a wrong option now, rather than in each request. */
export function checkOptions<Context>(options: HostToolsOptions<Context>, host: string): void {
  if (Array.isArray(options.tools)) {
    throw new TypeError(`toolrun: tools maps names to options here. Pass the tools to ${host}.`);
  }
  const named = Object.entries(options.tools ?? {});
  const tools = named.map(([name, tool]) => ({ ...tool, name, execute() {} }));
  executorOf({ ...options, tools }).destroy();
}

/** The application's hooks with some replaced. A spread would lose those of a class instance. */
export function withHooks(hooks: Hooks | undefined, replacements: Hooks): Hooks {
  return {
    onBeforeToolCall: hooks?.onBeforeToolCall?.bind(hooks),
    onApproval: hooks?.onApproval?.bind(hooks),
    onAfterToolCall: hooks?.onAfterToolCall?.bind(hooks),
    onError: hooks?.onError?.bind(hooks),
    ...replacements,
  };
}

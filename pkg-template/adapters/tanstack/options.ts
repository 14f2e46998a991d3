import {
  type AnyContext,
  type Arguments,
  Executor,
  type ExecutorOptions,
  type ToolOptions,
} from '../../index.js';
import type { HostRunOptions } from '../common/host-run.js';

/** The options of `toolrunChat`. `Context` is the type of `chat()`'s own `context`. */
export interface TanStackOptions<Context = AnyContext>
  extends Omit<ExecutorOptions<Context>, 'tools' | 'onToolExecute'>,
    HostRunOptions<Context> {
  /** How to run `chat()`'s tools, by their names. Those left out get the defaults. */
  tools?: Readonly<Record<string, Omit<ToolOptions<Arguments, Context>, 'eager'>>> | undefined;
}

/** An executor that has no tools yet. */
export function createExecutor(options: TanStackOptions): Executor {
  const { tools: _tools, onExecutor: _onExecutor, onUndelivered: _undelivered, ...rest } = options;
  // A shortened result is text, in which other middleware would not find the fields to redact.
  const maxResultChars = rest.maxResultChars ?? Number.POSITIVE_INFINITY;
  return Executor.create({ ...rest, maxResultChars });
}

/** Throws for a wrong option now, rather than in each request. */
export function checkOptions(options: TanStackOptions): void {
  if (Array.isArray(options.tools)) {
    throw new TypeError('toolrun: tools maps names to options here. Pass the tools to chat().');
  }
  const tools = Object.entries(options.tools ?? {});
  createExecutor(options).setTools(tools.map(([name, tool]) => ({ ...tool, name, execute() {} })));
}

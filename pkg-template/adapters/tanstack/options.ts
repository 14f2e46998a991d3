import type { AnyContext } from '../../index.js';
import type { HostRunOptions } from '../common/host-run.js';
import type { HostToolsOptions } from '../common/options.js';

/** The options of `toolrunChat`. `Context` is the type of `chat()`'s own `context`. */
export interface TanStackOptions<Context = AnyContext>
  extends HostToolsOptions<Context>,
    HostRunOptions<Context> {}

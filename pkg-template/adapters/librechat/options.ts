import type { ExecutorOptions } from '../../index.js';
import type { HostRunOptions } from '../common/host-run.js';
import type { Batch } from './host.js';

/** The `context` of tools and hooks: whom LibreChat is running them for. */
export type LibreChatContext = Pick<Batch, 'userId' | 'agentId' | 'configurable' | 'metadata'>;

/** The options of `createToolExecuteHandler`. */
export interface LibreChatOptions
  extends ExecutorOptions<LibreChatContext>,
    HostRunOptions<LibreChatContext> {}

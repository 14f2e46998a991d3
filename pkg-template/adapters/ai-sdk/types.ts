import type { ModelMessage, Tool as SdkTool, UserModelMessage } from 'ai';
import type { AnyContext } from '../../index.js';
import type { HostRunOptions } from '../common/host-run.js';
import type { HostToolsOptions } from '../common/options.js';

/** `Executor`'s options. The tools are each call's own, and `context` is its `runtimeContext`. */
export interface ToolrunOptions<Context = AnyContext>
  extends HostToolsOptions<Context>,
    Pick<HostRunOptions<Context>, 'onExecutor'> {}

/** What a run adds to the conversation. */
export interface Transcript {
  /** To append to the history: the messages of every call, background results included. */
  responseMessages: ModelMessage[];
  /** Background results that the run could not give the model. Send them with the next input. */
  undelivered: UserModelMessage[];
}

/** What a run takes beside the SDK's own settings. */
export interface RunSettings {
  /** Awaited once before the run ends, also when it fails or is aborted. */
  onTranscript?: ((transcript: Transcript) => unknown) | undefined;
}

/** A tool of the SDK's that runs in this process. */
export type RunnableTool = SdkTool & { execute: NonNullable<SdkTool['execute']> };

// The AI SDK's `generateText` and `streamText`, with toolrun running their tools.

import {
  type AsyncIterableStream,
  type GenerateTextResult,
  generateText,
  type Output,
  type streamText,
  type TextStreamPart,
  type ToolSet,
} from 'ai';
import type { AnyContext } from '../../index.js';
import { checkOptions } from '../common/options.js';
import { Run, type Settings } from './run.js';
import { type StreamSettings, streamRun } from './stream.js';
import type { RunSettings, ToolrunOptions, Transcript } from './types.js';

export { ToolCallError } from './output.js';
export type { RunSettings, ToolrunOptions, Transcript } from './types.js';

/** How a `generateText` run ended. */
export interface GenerateResult<Call> extends Transcript {
  /** The text of the last step. */
  text: string;
  /** The SDK's result of the first call, and of each continuation. */
  calls: Call[];
}

type RuntimeContext = Record<string, unknown>;
type TextOutput = Output.Output<string, string>;

/** The SDK's two functions. Each call is a run with an executor of its own. */
export interface Toolrun {
  /** Resolves when the model has answered and no background call is left. */
  generateText<
    Tools extends ToolSet,
    Context extends RuntimeContext = RuntimeContext,
    Out extends Output.Output = TextOutput,
  >(
    settings: Parameters<typeof generateText<Tools, Context, Out>>[0] & RunSettings,
  ): Promise<GenerateResult<GenerateTextResult<Tools, Context, Out>>>;

  /** The parts of the whole run, continuations included. Cancelling the stream aborts the run. */
  streamText<
    Tools extends ToolSet,
    Context extends RuntimeContext = RuntimeContext,
    Out extends Output.Output = TextOutput,
  >(
    settings: Parameters<typeof streamText<Tools, Context, Out>>[0] & RunSettings,
  ): AsyncIterableStream<TextStreamPart<Tools>>;
}

/** Makes an adapter that any number of users can share. Throws if an option is wrong. */
export function createToolrun<Context = AnyContext>(
  options: ToolrunOptions<Context> = {},
): Toolrun {
  checkOptions(options, 'each call');
  if ('onUndelivered' in options) {
    throw new TypeError(
      'toolrun: there is no onUndelivered here. Use `undelivered` of onTranscript.',
    );
  }
  return {
    async generateText(settings: Settings & RunSettings) {
      const calls: { text: string }[] = [];
      const run = new Run(options, settings);
      const transcript = await run.drive(async (each) => calls.push(await generateText(each)));
      return { text: calls.at(-1)?.text, calls, ...transcript };
    },
    streamText: (settings: StreamSettings & RunSettings) => streamRun(options, settings),
  } as Toolrun;
}

// One run: a call of the SDK's, and one more for each window of background results after it.

import { type generateText, isStepCount, type ModelMessage, type ToolSet } from 'ai';
import type { AsyncResults, ToolResult } from '../../index.js';
import { drain, handOver } from '../common/host-run.js';
import { Batches } from './batches.js';
import { toUserMessage } from './output.js';
import { WrappedTool } from './tool.js';
import type { RunnableTool, RunSettings, ToolrunOptions, Transcript } from './types.js';

/** The settings that `generateText` and `streamText` share, as far as a run reads them. */
export type Settings = Parameters<typeof generateText<ToolSet>>[0];

export class Run {
  readonly batches: Batches;
  readonly signal: AbortSignal;
  /** The background results taken so far, for a stream to show. */
  readonly finished: ToolResult[] = [];
  readonly #settings: Settings;
  readonly #onTranscript: RunSettings['onTranscript'];
  readonly #transcript: Transcript = { responseMessages: [], undelivered: [] };
  readonly #hooks: ToolrunOptions['hooks'];
  /** A stream has no return value to carry the transcript. */
  readonly #streamed: boolean;
  #input: ModelMessage[] | undefined;
  /** The results messages that the current step answers. */
  readonly #delivered: ModelMessage[] = [];
  /** Whether the last step was an answer, which a user message may follow. */
  #answered = false;

  constructor(
    options: ToolrunOptions,
    { onTranscript, ...settings }: Settings & RunSettings,
    stop?: AbortSignal,
  ) {
    const wrapped = wrap(settings.tools ?? {}, Object.keys(options.tools ?? {}));
    const inner = wrapped.map((tool) => tool.inner(options.tools?.[tool.name]));
    this.signal = AbortSignal.any([settings.abortSignal ?? [], stop ?? []].flat());
    this.batches = new Batches(options, inner, this.signal, settings.runtimeContext);
    const outer = wrapped.map((tool) => [tool.name, tool.outer(this.batches)]);
    const { prepareStep, onStepEnd = settings.onStepFinish } = settings;
    this.#onTranscript = onTranscript;
    this.#hooks = options.hooks;
    this.#streamed = stop !== undefined;
    this.#settings = {
      ...settings,
      tools: { ...settings.tools, ...Object.fromEntries(outer) },
      stopWhen: settings.stopWhen ?? defaultStop(settings),
      abortSignal: this.signal,
      prepareStep: async (step) => {
        this.#input ??= step.initialMessages;
        // The results of calls that were approved since the last run belong to no step.
        if (step.stepNumber === 0) this.#record(step.responseMessages);
        const messages = [...step.messages, ...this.#beforeStep()];
        const overrides = await prepareStep?.({ ...step, messages });
        return { ...overrides, messages: overrides?.messages ?? messages };
      },
      onStepEnd: (step) => {
        this.#record(step.response.messages);
        // The SDK builds each of its `responseMessages` from this list, and no prompt.
        (step.response.messages as ModelMessage[]).unshift(...this.#delivered.splice(0));
        this.#answered =
          step.finishReason === 'stop' && step.toolCalls.every((call) => call.providerExecuted);
        return onStepEnd?.(step);
      },
    };
  }

  /** Makes the run's calls. When it settles, nothing of the run is left. */
  async drive(call: (settings: Settings) => Promise<unknown>): Promise<Transcript> {
    const { executor } = this.batches;
    const { responseMessages, undelivered } = this.#transcript;
    const { signal } = this;
    const finish = async (settings: Settings): Promise<void> => {
      await call(settings);
      this.batches.throwIfFailed();
      signal.throwIfAborted();
    };
    const missed: AsyncResults[] = [];
    let returned = false;
    try {
      await finish(this.#settings);
      while (this.#answered) {
        const results = await executor.waitForContinuation({ signal });
        if (!results) break;
        this.#deliver(results);
        const messages = [...(this.#input ?? []), ...responseMessages];
        await finish({ ...this.#settings, prompt: undefined, messages });
      }
      const next = (): Promise<AsyncResults | undefined> =>
        executor.waitForAsyncResults({ signal });
      for (let late = await next(); late; late = await next()) missed.push(late);
      returned = !this.#streamed;
      return this.#transcript;
    } finally {
      const rest = drain(executor);
      if (rest) missed.push(rest);
      this.finished.push(...missed.flatMap(({ results }) => results));
      undelivered.push(...missed.map(toUserMessage));
      if (!returned && !this.#onTranscript) {
        for (const results of missed) handOver(results, undefined, { hooks: this.#hooks });
      }
      await this.#onTranscript?.(this.#transcript);
    }
  }

  /** Throws what a hook threw, which is the one way to fail the SDK's loop with it. */
  #beforeStep(): ModelMessage[] {
    this.batches.throwIfFailed();
    this.signal.throwIfAborted();
    const results = this.batches.executor.takeAsyncResults();
    return results ? [this.#deliver(results)] : [];
  }

  #deliver(results: AsyncResults): ModelMessage {
    const message = toUserMessage(results);
    this.#record([message]);
    this.#delivered.push(message);
    this.finished.push(...results.results);
    return message;
  }

  #record(messages: ModelMessage[]): void {
    this.#transcript.responseMessages.push(...messages);
  }
}

/**
 * The SDK's default of one step would end a run at its first placeholder. It stays where a call is
 * forced, which more steps would only repeat.
 */
function defaultStop({ toolChoice = 'auto' }: Settings): Settings['stopWhen'] {
  return isStepCount(toolChoice === 'auto' ? 50 : 1);
}

function wrap(tools: ToolSet, configured: string[]): WrappedTool[] {
  const names = Object.keys(tools).filter((name) => tools[name]?.execute);
  // A misspelt name would otherwise drop that tool's lock or approval in silence.
  const stray = configured.find((name) => !names.includes(name));
  if (stray !== undefined) {
    const choices = `The tools with an execute are: ${names.join(', ')}.`;
    throw new TypeError(`toolrun: options.tools.${stray} is not a tool of this call. ${choices}`);
  }
  return names.map((name) => new WrappedTool(name, tools[name] as RunnableTool));
}

// What the engine asks of JavaScript about results and events.

import type { Answer } from '../link/link.js';
import type { Call } from '../state/call.js';
import { Result } from '../state/result.js';
import type { ToolEvents } from '../types/events.js';
import type { ErrorInfo, OnResult } from '../types/options.js';
import type { Media, PendingAsyncTool, Status, ToolResult } from '../types/results.js';
import type { ModelOutput, ToolOptions } from '../types/tools.js';
import { copyToShow, isRecord } from '../values/data.js';
import { checkMedia } from '../values/media.js';
import { messageOf, splice, toError, toText } from '../values/text.js';
import { Tag } from '../wasm/index.js';
import { ToolBridge } from './tools.js';

type Converter = NonNullable<ToolOptions['toModelOutput']>;

export class ResultBridge extends ToolBridge {
  success(slot: number, outputSlot: number, duration: number): Answer {
    const call: Call = this.call(slot);
    const output = this.get(outputSlot);
    const convert = call.tool ? call.tool.options.toModelOutput : call.toModelOutput;
    return convert
      ? this.#convert(call, output, duration, convert)
      : this.#succeed(call, output, duration, output);
  }

  #convert(call: Call, output: unknown, duration: number, convert: Converter): Answer {
    const read = (shown: ModelOutput): Answer =>
      isRecord(shown) && ('text' in shown || 'media' in shown)
        ? this.#succeed(call, output, duration, shown.text, shown.media)
        : this.#succeed(call, output, duration, shown);
    return this.ask(() => convert.call(call.tool?.source, output, call.forHook()), read);
  }

  #succeed(
    call: Call,
    output: unknown,
    duration: number,
    shown: unknown,
    media?: readonly Media[],
  ): Answer {
    try {
      const result = new Result(call, 'success', toText(shown), duration);
      result.field = 'output';
      result.value = output;
      if (media?.length) result.media = media.map(checkMedia);
      return this.answer(Tag.Ok, result);
    } catch (error) {
      return this.answer(Tag.Threw, error);
    }
  }

  notice(
    slot: number,
    status: Status,
    text: string,
    error: number | undefined,
    duration: number,
  ): number {
    const result = new Result(this.call(slot), status, text, duration);
    if (error !== undefined) {
      result.field = 'error';
      result.value = this.get(error);
      result.content += messageOf(result.value);
    }
    return this.hold(result);
  }

  content(result: number): string {
    return this.get<Result>(result).content;
  }

  contentLength(result: number): number {
    return this.get<Result>(result).content.length;
  }

  cut(slot: number, head: number, marker: string, tail: number): void {
    const result = this.get<Result>(slot);
    result.content = splice(result.content, head, marker, tail);
  }

  emit(call: number, result: number): Answer {
    const onResult = this.call(call).execution.onResult ?? this.options.onResult;
    return onResult ? this.#offer(this.get<Result>(result).shared, onResult) : Tag.Ok;
  }

  #offer(result: ToolResult, onResult: OnResult): Answer {
    return this.ask(() => onResult(result), delivered);
  }

  pending(slot: number, status: PendingAsyncTool['status'], resultSlot: number): number {
    const { id: toolCallId, name: toolName, args, startTime, deferral } = this.call(slot);
    const entry: PendingAsyncTool = { toolCallId, toolName, args, startTime, status };
    const result = this.get<Result | undefined>(resultSlot);
    if (deferral?.data !== undefined) entry.data = deferral.data;
    if (result?.status === 'success') entry.result = result.field ? result.value : result.content;
    if (result && (status === 'failed' || status === 'timeout')) entry.error = errorOf(result);
    return this.hold(entry);
  }

  /** The background calls, with their very arguments and data. */
  pendingCalls(): PendingAsyncTool[] {
    return this.core.pending(this) ?? [];
  }

  results(results: Uint32Array): number {
    return this.hold(this.#share(results));
  }

  delivery(message: string, results: Uint32Array): number {
    return this.hold({ message, results: this.#share(results) });
  }

  callEvent(slot: number, type: keyof ToolEvents, result: number, span: number): void {
    const call = this.call(slot);
    if (type === 'async:tool:started') call.startTime = Math.round(Date.now() - span);
    if (!this.emitter.wants(type)) return;
    const details = detailsOf(type, call, this.get(result), span);
    this.emitter.emit(type, call.execution, {
      toolCallId: call.id,
      toolName: call.name,
      ...details,
    } as never);
  }

  report(
    error: number,
    phase: string,
    toolCallId: string | undefined,
    results: Uint32Array,
    rejects: number,
  ): void {
    const info: ErrorInfo = { phase };
    if (toolCallId !== undefined) info.toolCallId = toolCallId;
    if (results.length > 0) info.results = this.#share(results);
    this.tellError(this.get(error), info, !!rejects);
  }

  #share(results: Uint32Array): ToolResult[] {
    return this.getAll<Result>(results).map(({ shared }) => shared);
  }
}

const delivered = (): Answer => Tag.Ok;

function errorOf(result: Result): Error {
  return toError(result.field ? result.value : result.content);
}

function detailsOf(type: keyof ToolEvents, call: Call, result: Result, timeout: number): object {
  switch (type) {
    case 'tool:result':
      return { result: result.shared };
    case 'async:tool:complete':
      return { result: result.value, duration: result.duration };
    case 'async:tool:error':
      return { error: errorOf(result), duration: result.duration };
    case 'async:tool:timeout':
      return { timeout };
    case 'async:tool:cancelled':
      return {};
    default:
      return { args: copyToShow(call.args) };
  }
}

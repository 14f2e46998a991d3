// A client that keeps the history, as `useChat` does, knows only what the stream showed it. So a
// background call's real result is a part too, which takes the place of the placeholder there.

import type { streamText, TextStreamPart, ToolSet } from 'ai';
import type { ToolResult } from '../../index.js';
import { isFailure } from '../../wire/status.js';
import { sdkValueOf, ToolCallError } from './output.js';

type Part = TextStreamPart<ToolSet>;
type Settings = Pick<Parameters<typeof streamText<ToolSet>>[0], 'tools' | 'experimental_transform'>;

export class LateParts {
  readonly #shown = new Map<string, Extract<Part, { type: 'tool-result' }>>();

  constructor(
    private readonly finished: ToolResult[],
    private readonly settings: Settings,
    private readonly stopStream: () => void,
  ) {}

  note(part: Part): void {
    if (part.type === 'tool-result') this.#shown.set(part.toolCallId, part);
  }

  /** The parts of the finished calls. The run can be ahead of its stream, so some have to wait. */
  async *take(): AsyncGenerator<Part> {
    const parts: Part[] = [];
    for (const result of this.finished.splice(0)) {
      const placeholder = this.#shown.get(result.toolCallId);
      if (!placeholder) this.finished.push(result);
      else if (isFailure(result.status)) {
        const { output: _output, ...call } = placeholder;
        parts.push({ ...call, type: 'tool-error', error: new ToolCallError(result) });
      } else parts.push({ ...placeholder, output: sdkValueOf(result) });
    }
    if (parts.length > 0) yield* this.#transform(parts);
  }

  /** A transform may be what keeps a secret from the client. */
  #transform(parts: Part[]): ReadableStream<Part> {
    const { tools = {}, experimental_transform: transforms = [] } = this.settings;
    const source = new ReadableStream<Part>({
      start(controller) {
        for (const part of parts) controller.enqueue(part);
        controller.close();
      },
    });
    const options = { tools, stopStream: this.stopStream };
    return [transforms].flat().reduce((stream, make) => stream.pipeThrough(make(options)), source);
  }
}

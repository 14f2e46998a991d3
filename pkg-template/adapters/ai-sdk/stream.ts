// A run's `streamText` calls as one stream, with one `start` and one ending.

import { streamText, type TextStreamPart, type ToolSet } from 'ai';
import { LateParts } from './late-parts.js';
import { Run, type Settings } from './run.js';
import type { RunSettings, ToolrunOptions } from './types.js';

type Part = TextStreamPart<ToolSet>;
type Finish = Extract<Part, { type: 'finish' }>;
export type StreamSettings = Parameters<typeof streamText<ToolSet>>[0];

/** Ends a run whose failure or abort the SDK has already put in the stream. */
const REPORTED = Symbol('reported');

export function streamRun(
  options: ToolrunOptions,
  settings: StreamSettings & RunSettings,
): ReadableStream<Part> {
  const left = new AbortController();
  const stopped = new AbortController();
  const run = new Run(
    options,
    settings as Settings,
    AbortSignal.any([left.signal, stopped.signal]),
  );
  const late = new LateParts(run.finished, settings, () => stopped.abort());
  return new ReadableStream({
    // Not led by the reader, so that the run keeps its caller's async context and always ends.
    start(controller) {
      const send = (part: Part): void => {
        if (!left.signal.aborted) controller.enqueue(part);
      };
      void relay(run, late, send, settings.onError).then(
        () => left.signal.aborted || controller.close(),
      );
    },
    cancel: (reason) => left.abort(reason),
  });
}

async function relay(
  run: Run,
  late: LateParts,
  send: (part: Part) => void,
  onError: StreamSettings['onError'],
): Promise<void> {
  let finish: Finish | undefined;
  const sendLate = async (): Promise<void> => {
    for await (const part of late.take()) send(part);
  };
  const relayCall = async (settings: Settings): Promise<void> => {
    const earlier = finish;
    finish = undefined;
    for await (const part of streamText(settings as StreamSettings).stream) {
      if (['start-step', 'error', 'abort'].includes(part.type)) await sendLate();
      late.note(part);
      if (part.type === 'finish')
        finish = { ...part, totalUsage: sum(part.totalUsage, earlier?.totalUsage) };
      else if (part.type !== 'start' && !isUnreported(part, run)) send(part);
    }
    if (!finish || finish.finishReason === 'error') throw REPORTED;
  };

  send({ type: 'start' });
  try {
    await run.drive(relayCall);
    await sendLate();
  } catch (error) {
    if (run.signal.aborted && error === run.signal.reason) return send({ type: 'abort' });
    if (error !== REPORTED) {
      // The SDK swallows what this callback throws.
      await (async () => onError?.({ error }))().catch(() => {});
      return send({ type: 'error', error });
    }
  }
  if (finish) send(finish);
}

function isUnreported(part: Part, { batches }: Run): boolean {
  const isResult = part.type === 'tool-result' || part.type === 'tool-error';
  return isResult && batches.unreported.has(part.toolCallId);
}

/** Adds up token counts, which nest and may be missing. */
function sum<T>(a: T, b: T | undefined): T {
  if (typeof a === 'number' && typeof b === 'number') return (a + b) as T;
  if (!a || !b || typeof a !== 'object') return a ?? (b as T);
  const keys = Object.keys({ ...a, ...b }) as (keyof T)[];
  return Object.fromEntries(keys.map((key) => [key, sum(a[key], b[key])])) as T;
}

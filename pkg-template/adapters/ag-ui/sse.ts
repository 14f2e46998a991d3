import type { Send } from './events.js';

/** Proxies close a connection that is silent for long, as it is while a tool works. */
const HEARTBEAT_MS = 15_000;

/** Sends events until it resolves. The signal fires when the client has gone. */
type Producer = (send: Send, gone: AbortSignal) => Promise<void>;

/** A response of server-sent events. */
export function sseResponse(produce: Producer): Response {
  const encoder = new TextEncoder();
  const reader = new AbortController();
  const body = new ReadableStream<Uint8Array>({
    async start(controller) {
      const write = (text: string): void => {
        if (!reader.signal.aborted) controller.enqueue(encoder.encode(text));
      };
      const heartbeat = setInterval(() => write(':\n\n'), HEARTBEAT_MS);
      try {
        // JSON has no raw line break, so no text can end its event or begin another.
        await produce((event) => write(`data: ${JSON.stringify(event)}\n\n`), reader.signal);
      } finally {
        clearInterval(heartbeat);
      }
      if (!reader.signal.aborted) controller.close();
    },
    cancel: () => reader.abort(new DOMException('The client disconnected', 'AbortError')),
  });
  return new Response(body, {
    headers: {
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache, no-transform',
      'x-accel-buffering': 'no',
    },
  });
}

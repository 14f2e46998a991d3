// Other middleware may redact, log or cache results. For a background call `chat()` would show
// it only the placeholder, so we show it the real result instead.

import type { AfterToolCallInfo, ChatMiddleware, ChatMiddlewareContext } from '@tanstack/ai';
import type { FinishedCall } from '../../index.js';
import type { Metadata } from './extras.js';
import { override } from './override.js';

/** The same middleware, deaf to the results that `isHidden` picks. */
export function hideResults(
  middleware: ChatMiddleware,
  isHidden: (toolCallId: string) => boolean,
): ChatMiddleware {
  if (!middleware.onAfterToolCall) return middleware;
  return override(middleware, {
    onAfterToolCall: (ctx, info) =>
      isHidden(info.toolCallId) ? undefined : middleware.onAfterToolCall?.(ctx, info),
  });
}

/** Passes a result through each `onAfterToolCall`, as `chat()` does. */
export async function review(
  middleware: readonly ChatMiddleware[],
  ctx: ChatMiddlewareContext,
  { toolCallId, toolName, args, ok, result, error, duration }: FinishedCall,
  { tool, metadata }: { tool: AfterToolCallInfo['tool']; metadata: Metadata | undefined },
): Promise<{ replacement: { result: unknown } | undefined; metadata: Metadata | undefined }> {
  const called = { name: toolName, arguments: JSON.stringify(args) };
  const toolCall = { id: toolCallId, type: 'function', function: called } as const;
  const info = { toolCall, tool, toolName, toolCallId, ok, duration };
  let replacement: { result: unknown } | undefined;
  for (const each of middleware) {
    const outcome = { ...(ok ? { result } : { error }), ...replacement, metadata };
    const decision = await each.onAfterToolCall?.(ctx, { ...info, ...outcome });
    if (decision?.type !== 'replaceResult') continue;
    replacement = { result: decision.result };
    metadata = decision.metadata ?? metadata;
  }
  if (!ok && replacement) {
    // To TanStack a failure's result is `{ error: message }`, and to us the message.
    replacement.result =
      Object(replacement.result).error ?? replacement.result ?? 'The tool failed';
  }
  return { replacement, metadata };
}

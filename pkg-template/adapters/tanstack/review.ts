// Other middleware may redact, log or cache results. For a background call `chat()` would show
// it only the placeholder, so we show it the real result instead.

import type { AfterToolCallInfo, ChatMiddleware, ChatMiddlewareContext } from '@tanstack/ai';
import type { FinishedCall } from '../../index.js';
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

/** Passes a result through each `onAfterToolCall`, as `chat()` does. Gives the replacement, if any. */
export async function review(
  middleware: readonly ChatMiddleware[],
  ctx: ChatMiddlewareContext,
  tool: AfterToolCallInfo['tool'],
  { toolCallId, toolName, args, ok, result, error, duration }: FinishedCall,
): Promise<{ result: unknown } | undefined> {
  const called = { name: toolName, arguments: JSON.stringify(args) };
  const toolCall = { id: toolCallId, type: 'function', function: called } as const;
  const info = { toolCall, tool, toolName, toolCallId, ok, duration };
  let replacement: { result: unknown } | undefined;
  for (const each of middleware) {
    const outcome = { ...(ok ? { result } : { error }), ...replacement };
    const decision = await each.onAfterToolCall?.(ctx, { ...info, ...outcome });
    if (decision?.type === 'replaceResult') replacement = { result: decision.result };
  }
  if (ok || !replacement) return replacement;
  // To TanStack a failure's result is `{ error: message }`, and to us the message.
  return { result: Object(replacement.result).error ?? replacement.result ?? 'The tool failed' };
}

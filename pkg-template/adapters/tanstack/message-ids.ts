import type { AnyTextAdapter } from '@tanstack/ai';
import { override } from './override.js';

/**
 * Some adapters name each message after its run. An answer to background results would then be
 * taken for the message before them: merged into it by the client, and dropped by `chat()`.
 * This renames a message whose id was in use before the latest delivery.
 */
export function withFreshIds(adapter: AnyTextAdapter, deliveries: () => number): AnyTextAdapter {
  const firstSeen = new Map<string, number>();
  const fresh = (id: string): string => {
    if (!firstSeen.has(id)) firstSeen.set(id, deliveries());
    return firstSeen.get(id) === deliveries() ? id : `${id}-${deliveries()}`;
  };
  return override(adapter, {
    async *chatStream(options) {
      for await (const chunk of adapter.chatStream(options)) {
        if (/^(TEXT_MESSAGE|REASONING)_/.test(chunk.type) && 'messageId' in chunk) {
          yield { ...chunk, messageId: fresh(String(chunk.messageId)) };
        } else if (chunk.type === 'TOOL_CALL_START' && chunk.parentMessageId) {
          yield { ...chunk, parentMessageId: fresh(chunk.parentMessageId) };
        } else yield chunk;
      }
    },
  });
}

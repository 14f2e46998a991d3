import type { Agent, AssistantMessage } from '../../index.js';

const indexes = new WeakMap<AssistantMessage, Map<string, object>>();

/** What the model wrote. An event's arguments may hold what a hook added, such as a key. */
export function recordedArguments({ messages }: Agent, toolCallId: string): object | undefined {
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index];
    const found = message?.role === 'assistant' && argumentsById(message).get(toolCallId);
    if (found) return found;
  }
}

/** Indexed once, since a turn may have thousands of calls and each is looked up. */
function argumentsById(turn: AssistantMessage): Map<string, object> {
  const index =
    indexes.get(turn) ?? new Map(turn.toolCalls?.map((call) => [call.id, call.arguments]));
  indexes.set(turn, index);
  return index;
}

// Messages that a program wrote, as a history that a provider accepts.

import type {
  AssistantMessage,
  Input,
  Message,
  MessageInput,
  ToolMessage,
  UserMessage,
} from '../types/model.js';
import type { Arguments } from '../types/tools.js';
import { isRecord } from '../values/data.js';
import { checkMedia, storeMedia } from '../values/media.js';
import { toText } from '../values/text.js';
import { Core } from '../wasm/index.js';
import { refuse } from './check.js';
import { storable } from './storable.js';

export function userContent(input: Input, field: string): UserMessage['content'] {
  if (typeof input === 'string') return input.toWellFormed();
  if (!Array.isArray(input)) refuse(field, 'must be a string, or a list of text and media parts.');
  if (input.some((part) => part?.role))
    refuse(field, 'is one user message. A history goes in the messages option.');
  return input.map((part, index) => {
    const { text, data: _data, ...more } = part ?? {};
    const rest = storable(more, `${field}[${index}]`);
    return typeof text === 'string'
      ? { ...rest, type: 'text', text: text.toWellFormed() }
      : { ...rest, type: 'media', ...storeMedia(checkMedia(part)) };
  });
}

/**
 * Copies messages, checking that calls and results pair up. `claimId` makes each id unique.
 * The last turn may have `openCalls` calls whose results are kept elsewhere.
 */
export function importMessages(
  messages: readonly MessageInput[],
  claimId: (id: unknown) => string,
  openCalls = 0,
): Message[] {
  if (!Array.isArray(messages as unknown)) refuse('messages', 'must be an array.');
  // The calls that still lack a result, by the id they were written with.
  const unanswered = new Map<unknown, { id: string; name: string }[]>();
  const expectAnswered = (but: number): void => {
    const calls = [...unanswered.values()].flat();
    if (calls.length === but) return;
    if (!calls[0] || but > 0) refuse('messages', `should end in ${but} open tool calls.`);
    refuse('messages', `has no result for tool call "${calls[0].id}" right after its turn.`);
  };

  const history = messages.map((message, index): Message => {
    const field = `messages[${index}]`;
    if (message?.role === 'tool') {
      const call = unanswered.get(message.toolCallId)?.shift();
      if (!call) refuse(field, `answers "${message.toolCallId}", but no open call has that id.`);
      const content = toText(message.content) || Core.noOutput();
      const known = { toolName: call.name, status: 'success', ...storable(message, field) };
      return { ...known, toolCallId: call.id, content } as ToolMessage;
    }
    expectAnswered(0);
    unanswered.clear();
    if (message?.role === 'user') {
      const { content, ...rest } = message;
      return { ...storable(rest, field), content: userContent(content, `${field}.content`) };
    }
    if (message?.role !== 'assistant') {
      refuse(
        `${field}.role`,
        'must be user, assistant or tool. A system prompt is `instructions`.',
      );
    }
    const turn = {
      ...storable(message, field),
      content: message.content ?? '',
    } as AssistantMessage;
    if (typeof turn.content !== 'string') refuse(`${field}.content`, 'must be a string.');
    for (const call of turn.toolCalls ?? []) {
      if (typeof call?.name !== 'string')
        refuse(`${field}.toolCalls`, 'must be { id, name, arguments }.');
      unanswered.get(call.id)?.push(call) ?? unanswered.set(call.id, [call]);
      call.id = claimId(call.id);
      call.arguments = storable(storedArguments(call.arguments), field);
    }
    return turn;
  });
  expectAnswered(openCalls);
  return history;
}

function storedArguments(written: unknown): Arguments {
  try {
    const value = typeof written === 'string' ? JSON.parse(written) : written;
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

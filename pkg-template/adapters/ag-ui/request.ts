// What is taken from a client's POST: its new message and its decisions. Its history only says
// what it has yet to be sent.

import type { ContentPart, Message, ResumeEntry, RunAgentInput } from '@ag-ui/core';
import type { ApprovalDecision, ApprovalDecisions, Input, InputPart } from '../../index.js';
import { RESULTS_ID_PREFIX } from './events.js';

/** What `agent.stream` is called with. */
type Step = Input | { resume: ApprovalDecisions };

export interface RunRequest {
  threadId: string;
  runId: string;
  messages: Message[];
  steps: Step[];
}

/** A body that is not an AG-UI request. Its message is for the client. */
export class BadRequest extends Error {}

export function readRequest(body: unknown): RunRequest {
  const { threadId, runId, messages, resume } = (body ?? {}) as RunAgentInput;
  demand(!(body instanceof Promise), 'the server did not await the body');
  demand(typeof threadId === 'string', 'threadId must be a string');
  demand(typeof runId === 'string' && runId !== '', 'runId must be a string');
  demand(Array.isArray(messages), 'messages must be an array');
  demand(Array.isArray(resume ?? []), 'resume must be an array');
  return { threadId, runId, messages, steps: stepsOf(messages, resume ?? []) };
}

function stepsOf(messages: Message[], resume: ResumeEntry[]): Step[] {
  const decisions = resume.map(decisionOf);
  const resuming = { resume: Object.fromEntries(decisions) };
  const last = messages.at(-1);
  if (last?.role !== 'user' || String(last.id).startsWith(RESULTS_ID_PREFIX)) return [resuming];
  // Beside decisions, a message is new only if it follows the calls that they are about.
  const isNew = resume.length === 0 || messages.some((message) => asked(message, resuming.resume));
  if (!isNew) return [resuming];
  const input = inputOf(last.content);
  // New input denies whatever is undecided, so only an approval needs a step of its own.
  return decisions.some(([, { approved }]) => approved) ? [resuming, input] : [input];
}

function asked(message: Message, decisions: ApprovalDecisions): boolean {
  const calls = message?.role === 'assistant' ? message.toolCalls : undefined;
  return Array.isArray(calls) && calls.some((call) => Object.hasOwn(decisions, call?.id));
}

function decisionOf(entry: ResumeEntry): [string, ApprovalDecision] {
  demand(typeof entry?.interruptId === 'string', 'each entry of resume needs an interruptId');
  const { approved, editedArgs, reason } = entry.payload ?? {};
  const decision =
    entry.status === 'resolved' && approved === true
      ? { approved, args: editedArgs ?? undefined }
      : { approved: false, reason: typeof reason === 'string' ? reason : undefined };
  return [entry.interruptId, decision];
}

function inputOf(content: string | ContentPart[]): Input {
  const isText = typeof content === 'string';
  demand((isText || Array.isArray(content)) && content.length > 0, 'the message has no content');
  return isText ? content : content.map(partOf);
}

function partOf(part: ContentPart): InputPart {
  if (part?.type === 'text') {
    demand(typeof part.text === 'string', 'a text part needs text');
    return { type: 'text', text: part.text };
  }
  const { type, value: data, mimeType } = part?.source ?? {};
  const mediaType = mimeType ?? (part?.type === 'image' ? 'image/*' : undefined);
  demand(type === 'data' || type === 'url', 'a media part needs a data or url source');
  demand(
    typeof data === 'string' && typeof mediaType === 'string',
    'a source needs a value and a mimeType',
  );
  return { type: 'media', mediaType, data };
}

function demand(condition: boolean, problem: string): asserts condition {
  if (!condition) throw new BadRequest(`Not an AG-UI request: ${problem}.`);
}

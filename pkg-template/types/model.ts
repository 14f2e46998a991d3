import type { Media, Status, Usage } from './results.js';
import type { Arguments, Awaitable, ToolDefinition } from './tools.js';

/** One part of what a user says. */
export type InputPart =
  { type: 'text'; text: string } | ({ type?: 'media' | 'image' | 'file' } & Media);

/** What a user says: text, or text and media. */
export type Input = string | readonly InputPart[];

/** Media in the history, where bytes are base64. */
export type StoredMedia = { mediaType: string; data: string };

/** What a user said, or the background results that the model was given. */
export interface UserMessage {
  role: 'user';
  content: string | ({ type: 'text'; text: string } | ({ type: 'media' } & StoredMedia))[];
  source?: 'async-results';
}

/** One turn of the model's. */
export interface AssistantMessage {
  role: 'assistant';
  content: string;
  /** Each with its arguments as repaired, or `{}` if they could not be read. */
  toolCalls?: { id: string; name: string; arguments: Arguments }[];
  reasoning?: string;
  /** The turn as its provider needs it back, with signatures and the like. */
  providerParts?: ProviderPart[];
}

/** A block of a provider's own. Those of type `tool-call` stand for `toolCalls`, in order. */
export type ProviderPart = { type: string; [field: string]: unknown };

/** One call's result. */
export interface ToolMessage {
  role: 'tool';
  toolCallId: string;
  toolName: string;
  status: Status;
  content: string;
  media?: StoredMedia[];
}

/** One entry of the history. It is plain JSON. */
export type Message = UserMessage | AssistantMessage | ToolMessage;

/** A message as a program may write it, with what can be worked out left optional. */
export type MessageInput =
  | (Omit<UserMessage, 'content'> & { content: Input })
  | (Omit<AssistantMessage, 'toolCalls'> & { toolCalls?: ModelToolCall[] })
  | (Omit<ToolMessage, 'toolName' | 'status'> & Partial<ToolMessage>);

/** Which tools the model may or must call. */
export type ToolChoice = 'auto' | 'none' | 'required' | { type: 'tool'; toolName: string };

/** What a model is asked. */
export interface ModelRequest {
  instructions?: string | undefined;
  messages: readonly Message[];
  tools: readonly ToolDefinition[];
  toolChoice?: ToolChoice | undefined;
  signal: AbortSignal;
}

/** A call in a model's answer. `arguments` is JSON text or an object. */
export interface ModelToolCall {
  id?: string | undefined;
  name: string;
  arguments?: unknown;
}

/** How a turn ended. `length`, `content-filter` and `error` mean that the model was cut off. */
export interface Finish {
  finishReason?: string | undefined;
  usage?: Partial<Usage> | undefined;
  /** Kept in the history as {@link AssistantMessage.providerParts}. */
  providerParts?: ProviderPart[] | undefined;
}

/** A model's whole answer. */
export interface Turn extends Finish {
  text?: string | undefined;
  toolCalls?: readonly ModelToolCall[] | undefined;
}

/** A piece of a streamed answer. The last must be `finish`. */
export type Part =
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'tool-call-start'; id: string; name: string }
  | { type: 'tool-call-delta'; id: string; delta: string }
  | ({ type: 'tool-call' } & ModelToolCall)
  | ({ type: 'finish' } & Finish);

/** A model as a plain function. */
export type Model = (request: ModelRequest) => Awaitable<Turn | AsyncIterable<Part>>;

/** A language model of the AI SDK's, of specification v3 or v4. */
export interface LanguageModel {
  readonly specificationVersion: 'v3' | 'v4';
  doStream(options: never): PromiseLike<unknown>;
}

/** A provider of the AI SDK's, or in Node the name of one. */
export type Connector = 'openai' | 'anthropic' | { languageModel(id: string): LanguageModel };

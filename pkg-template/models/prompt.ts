// A request as the AI SDK's providers take it.

import type { LanguageModelV4CallOptions, LanguageModelV4Message } from '@ai-sdk/provider';
import type {
  AssistantMessage,
  Message,
  ModelRequest,
  ProviderPart,
  StoredMedia,
  ToolMessage,
  UserMessage,
} from '../types/model.js';
import { sharedPrefix } from '../values/data.js';
import { mediaHeading } from '../wire/media.js';
import { isFailure } from '../wire/status.js';
import { portableName } from '../wire/tool-name.js';
import type { Dialect } from './dialect.js';

type Content = object[];
type Presenter = (toolName: string) => string;

/** Gives a function that remembers the last prompt, and converts only the messages since. */
export function prompter(dialect: Dialect): (request: ModelRequest) => LanguageModelV4CallOptions {
  let known: readonly Message[] = [];
  let converted: LanguageModelV4Message[] = [];
  return (request) => {
    const { instructions, messages, tools } = request;
    const grew =
      sharedPrefix(known, messages) === known.length && messages[known.length]?.role !== 'tool';
    const fresh = grew ? messages.slice(known.length) : messages;
    const prompt = (grew ? converted : []).concat(promptOf(fresh, tools, dialect));
    // A hook's own messages may change in place. The history's are frozen.
    [known, converted] = fresh.every(Object.isFrozen) ? [messages, prompt] : [[], []];
    const system: LanguageModelV4Message[] = instructions
      ? [{ role: 'system', content: instructions }]
      : [];
    return callOptions(request, system.concat(prompt));
  };
}

function callOptions(
  request: ModelRequest,
  prompt: LanguageModelV4Message[],
): LanguageModelV4CallOptions {
  const { tools, toolChoice, signal } = request;
  const options: LanguageModelV4CallOptions = { prompt, abortSignal: signal };
  if (tools.length > 0) {
    options.tools = tools.map(({ parameters, ...rest }) => ({
      type: 'function',
      ...rest,
      inputSchema: parameters,
    }));
    if (toolChoice)
      options.toolChoice = typeof toolChoice === 'string' ? { type: toolChoice } : toolChoice;
  }
  return options;
}

function promptOf(
  messages: readonly Message[],
  tools: ModelRequest['tools'],
  dialect: Dialect,
): LanguageModelV4Message[] {
  // A name that the model made up may be one that its own provider refuses to be sent.
  const presentable: Presenter = (name) =>
    tools.some((tool) => tool.name === name) ? name : portableName(name) || 'unknown';

  const prompt: { role: string; content: Content }[] = [];
  const add = (role: string, content: Content): void => {
    if (content.length > 0) prompt.push({ role, content });
  };
  // Some providers need all of a turn's results in one message, and none lets anything part them.
  const results: ToolMessage[] = [];
  const addResults = (): void => {
    const turn = results.splice(0);
    const parts = turn.map((result) => resultPart(result, dialect, presentable));
    add('tool', parts);
    if (dialect.resultsAreText) add('user', attachments(turn, dialect));
  };

  for (const message of messages) {
    if (message.role === 'tool') {
      results.push(message);
      continue;
    }
    addResults();
    if (message.role === 'user') add('user', userContent(message, dialect));
    else add('assistant', assistantContent(message, dialect, presentable));
  }
  addResults();
  return prompt as LanguageModelV4Message[];
}

function userContent({ content, source }: UserMessage, dialect: Dialect): Content {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return content.map((part) => {
    if (part.type === 'text') return part;
    return source ? dialect.attachment(part) : { ...part, ...dialect.file(part) };
  });
}

function assistantContent(
  message: AssistantMessage,
  dialect: Dialect,
  presentable: Presenter,
): Content {
  const calls = (message.toolCalls ?? []).map(({ id, name, arguments: input }) => {
    return { type: 'tool-call', toolCallId: id, toolName: presentable(name), input };
  });
  const blocks = blocksOf(message).flatMap((part): Content => {
    if (part.type === 'tool-call') return calls.splice(0, 1).map((call) => ({ ...part, ...call }));
    if ('mediaType' in part)
      return [{ ...part, ...dialect.file(part as unknown as StoredMedia), type: part.type }];
    // Anthropic writes blocks of white space, and refuses to be sent them.
    const isBlank = part.type === 'text' && !part.providerOptions && !String(part.text).trim();
    return isBlank ? [] : [part];
  });
  return [...blocks, ...calls];
}

/** The provider's own blocks, but with `content` as the text if a program has edited that. */
function blocksOf({ content, providerParts = [] }: AssistantMessage): ProviderPart[] {
  const texts = providerParts.filter(({ type }) => type === 'text');
  if (texts.map(({ text }) => text).join('') === content) return providerParts;
  const others = providerParts.filter(({ type }) => type !== 'text');
  const firstCall = others.findIndex(({ type }) => type === 'tool-call');
  return others.toSpliced(firstCall < 0 ? others.length : firstCall, 0, {
    type: 'text',
    text: content,
  });
}

function resultPart(result: ToolMessage, dialect: Dialect, presentable: Presenter): object {
  const { toolCallId, toolName, status, content, media } = result;
  const files = dialect.resultsAreText ? undefined : media?.map((each) => dialect.resultFile(each));
  const output = files
    ? { type: 'content', value: [{ type: 'text', text: content }, ...files] }
    : { type: isFailure(status) ? 'error-text' : 'text', value: content };
  return { type: 'tool-result', toolCallId, toolName: presentable(toolName), output };
}

function attachments(results: ToolMessage[], dialect: Dialect): Content {
  return results.flatMap(({ toolCallId, media }) => {
    const files = media?.map((each) => dialect.attachment(each));
    return files ? [{ type: 'text', text: mediaHeading(toolCallId) }, ...files] : [];
  });
}

// A request as the AI SDK's providers take it.

import type { LanguageModelV4CallOptions, LanguageModelV4Message } from '@ai-sdk/provider';
import type {
  AssistantMessage,
  LanguageModel,
  Message,
  ModelRequest,
  StoredMedia,
  ToolMessage,
} from '../types/model.js';

type Version = LanguageModel['specificationVersion'];
type Content = object[];

/** So that a turn converts only the messages that are new. */
const converted = { v3: new WeakMap<Message, Content>(), v4: new WeakMap<Message, Content>() };

export function callOptions(request: ModelRequest, version: Version): LanguageModelV4CallOptions {
  const { instructions, messages, tools, toolChoice, signal } = request;
  const prompt: { role: string; content: string | Content }[] = [];
  if (instructions) prompt.push({ role: 'system', content: instructions });
  for (const message of messages) {
    let content = converted[version].get(message);
    if (!content) {
      content = contentOf(message, version, request);
      converted[version].set(message, content);
    }
    const last = prompt.at(-1);
    // Some providers need all of a turn's results in one message.
    if (message.role === 'tool' && last?.role === 'tool')
      (last.content as Content).push(...content);
    else if (content.length > 0) prompt.push({ role: message.role, content: [...content] });
  }
  const options: LanguageModelV4CallOptions = {
    prompt: prompt as LanguageModelV4Message[],
    abortSignal: signal,
  };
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

function contentOf(message: Message, version: Version, request: ModelRequest): Content {
  // A name that the model made up may be one that its own provider refuses to be sent.
  const presentable = (name: string): string =>
    /^[\w-]{1,64}$/.test(name) || request.tools.some((tool) => tool.name === name)
      ? name
      : name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unknown';
  if (message.role === 'assistant') return assistantContent(message, version, presentable);
  if (message.role === 'tool') {
    const { toolCallId, toolName } = message;
    return [
      {
        type: 'tool-result',
        toolCallId,
        toolName: presentable(toolName),
        output: outputOf(message, version),
      },
    ];
  }
  if (typeof message.content === 'string') return [{ type: 'text', text: message.content }];
  return message.content.map((part) =>
    part.type === 'text' ? part : { ...part, ...file(part, version) },
  );
}

function assistantContent(
  message: AssistantMessage,
  version: Version,
  presentable: (name: string) => string,
): Content {
  const calls = (message.toolCalls ?? []).map(({ id, name, arguments: input }) => {
    return { type: 'tool-call', toolCallId: id, toolName: presentable(name), input };
  });
  const parts =
    message.providerParts ??
    (message.content.trim() ? [{ type: 'text', text: message.content }] : []);
  let next = 0;
  const blocks = parts.flatMap((part): Content => {
    if (part.type === 'tool-call')
      return next < calls.length ? [{ ...part, ...calls[next++] }] : [];
    if ('mediaType' in part)
      return [{ ...part, ...file(part as unknown as StoredMedia, version), type: part.type }];
    return [part];
  });
  return [...blocks, ...calls.slice(next)];
}

function outputOf({ status, content, media }: ToolMessage, version: Version): object {
  if (!media) {
    const failed = !['success', 'running', 'withheld'].includes(status);
    return { type: failed ? 'error-text' : 'text', value: content };
  }
  const files = media.map((each) => {
    const part = file(each, version);
    if (version === 'v4') return part;
    const kind = part.mediaType.startsWith('image/') ? 'image' : 'file';
    return part.data instanceof URL
      ? { type: `${kind}-url`, url: each.data }
      : { ...part, type: `${kind}-data` };
  });
  return { type: 'content', value: [{ type: 'text', text: content }, ...files] };
}

function file(
  { mediaType, data }: StoredMedia,
  version: Version,
): { type: 'file'; mediaType: string; data: unknown } {
  const url = /^https?:\/\//.test(data) && URL.canParse(data) ? new URL(data) : undefined;
  const base64 = data.replace(/^data:[^,]*;base64,/, '');
  if (version === 'v3') return { type: 'file', mediaType, data: url ?? base64 };
  return {
    type: 'file',
    mediaType,
    data: url ? { type: 'url', url } : { type: 'data', data: base64 },
  };
}

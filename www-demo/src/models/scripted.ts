// A stand-in for a model. Its first turn is fixed. After that it reports what it was sent, so its
// answers stay true whatever the visitor cancels or changes.

import type { Message, Part } from 'toolrun';
import type { Script } from '../scenarios/scenario';
import { sleep } from '../sleep';
import type { ModelSource } from './source';

const THINKING_MS = 250;
const MS_PER_WORD = 30;
const MS_PER_CALL = 80;
/** An entry of a message of background results: its tool, its ending and its first line. */
const ASYNC_ENTRY = /^Tool "(.+?)".* (completed|failed):\n(.*)/gm;

export const scripted: ModelSource = {
  name: 'Scripted model',
  scripted: true,
  create: (onRequest, script) =>
    async function* ({ signal, ...request }) {
      const answered = onRequest(request);
      const lastTurn = request.messages.findLastIndex(({ role }) => role === 'assistant');
      await sleep(THINKING_MS, signal);
      if (lastTurn < 0) {
        yield* say(script.opening, signal);
        yield* call(script, signal);
      } else {
        const news = request.messages.slice(lastTurn + 1);
        yield* say(news.flatMap((message) => report(message, script)).join(' '), signal);
      }
      answered();
      yield { type: 'finish' };
    },
};

async function* say(text: string, signal: AbortSignal): AsyncIterable<Part> {
  for (const word of text.split(/(?<= )/)) {
    yield { type: 'text', text: word };
    await sleep(MS_PER_WORD, signal);
  }
}

async function* call(script: Script, signal: AbortSignal): AsyncIterable<Part> {
  for (const [index, { name, args }] of script.calls.entries()) {
    const id = `call_${index + 1}`;
    yield { type: 'tool-call-start', id, name };
    await sleep(script.msPerCall ?? MS_PER_CALL, signal);
    yield { type: 'tool-call', id, name, arguments: JSON.stringify(args) };
  }
}

/** One sentence for each result in a message. */
function report(message: Message, { calls }: Script): string[] {
  const sentence = (toolName: string | undefined, news: string | undefined): string =>
    `${calls.find(({ name }) => name === toolName)?.subject}: ${news}.`;
  if (message.role === 'tool') {
    const { toolName, status, content } = message;
    if (status === 'running') return [sentence(toolName, 'still running')];
    return [sentence(toolName, status === 'success' ? content : `no result (${status})`)];
  }
  return Array.from(String(message.content).matchAll(ASYNC_ENTRY), ([, name, ending, content]) =>
    sentence(name, ending === 'completed' ? content : 'it did not finish'),
  );
}

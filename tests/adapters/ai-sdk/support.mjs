import { simulateReadableStream, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { z } from 'zod';

export { gate } from '../../providers/providers.mjs';

const usage = { inputTokens: { total: 10 }, outputTokens: { total: 5 } };

export const call = (toolName, input = {}, toolCallId = toolName) => {
  return { type: 'tool-call', toolCallId, toolName, input: JSON.stringify(input) };
};

export const plain = (execute, more) => tool({ inputSchema: z.looseObject({}), execute, ...more });

/** A model whose turns are a text, a list of calls, an error, or a function that gives one. */
export function modelOf(turns) {
  const prompts = [];
  async function doGenerate({ prompt }) {
    const next = turns[prompts.push(prompt) - 1] ?? new Error('No more turns');
    const turn = typeof next === 'function' ? await next() : next;
    if (turn instanceof Error) throw turn;
    const isText = typeof turn === 'string';
    const finishReason = { unified: isText ? 'stop' : 'tool-calls' };
    return {
      content: isText ? [{ type: 'text', text: turn }] : turn,
      finishReason,
      usage,
      warnings: [],
    };
  }
  async function doStream(options) {
    const { content, finishReason } = await doGenerate(options);
    const parts = content.flatMap((part) =>
      part.type === 'text'
        ? ['start', 'delta', 'end'].map((at) => ({ type: `text-${at}`, id: '0', delta: part.text }))
        : part,
    );
    const chunks = [...parts, { type: 'finish', finishReason, usage }];
    return {
      stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }),
    };
  }
  return Object.assign(new MockLanguageModelV4({ doGenerate, doStream }), { prompts });
}

/** Each function, run to its end. Both give the transcript, and throw what the run failed with. */
export const modes = [
  {
    name: 'generateText',
    run: (toolrun, settings) => toolrun.generateText({ prompt: 'Go', ...settings }),
  },
  {
    name: 'streamText',
    async run(toolrun, settings) {
      let transcript;
      const onTranscript = (given) => {
        transcript = given;
        return settings.onTranscript?.(given);
      };
      const stream = toolrun.streamText({ prompt: 'Go', onError() {}, ...settings, onTranscript });
      const last = (await Array.fromAsync(stream)).at(-1);
      if (last.type === 'abort') throw settings.abortSignal.reason;
      if (last.type === 'error') throw last.error;
      return transcript;
    },
  },
];

export const outputsIn = (messages) =>
  messages.flatMap(({ role, content }) =>
    role === 'tool' ? content.map((part) => part.output) : [],
  );

export const rolesOf = (messages) => messages.map(({ role }) => role).join(' ');

/** A tool that never ends, and a promise of its signal. */
export function stuck() {
  const { promise: started, resolve } = Promise.withResolvers();
  return { started, tool: plain((_, { abortSignal }) => new Promise(() => resolve(abortSignal))) };
}

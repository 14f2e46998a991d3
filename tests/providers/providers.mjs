// The real provider packages, each with the API that it speaks.

import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { createOpenAI as createOpenAIv3 } from 'ai-sdk-openai-v3';
import { Agent } from 'toolrun';
import { serve } from './wire.mjs';

const responses = (create) => (client) => ({ connector: create(client), model: 'gpt-5' });
const chat = (create) => (client) => ({ model: create(client).chat('gpt-4o') });

export const providers = [
  { name: 'OpenAI Responses', api: 'responses', connect: responses(createOpenAI) },
  { name: 'OpenAI Chat', api: 'chat', connect: chat(createOpenAI) },
  { name: 'OpenAI v3 Responses', api: 'responses', connect: responses(createOpenAIv3) },
  { name: 'OpenAI v3 Chat', api: 'chat', connect: chat(createOpenAIv3) },
  {
    name: 'Anthropic',
    api: 'messages',
    connect: (client) => ({ connector: createAnthropic(client), model: 'claude-sonnet-4-6' }),
  },
  {
    name: 'OpenAI-compatible',
    api: 'chat',
    connect: (client) => ({
      connector: createOpenAICompatible({ ...client, name: 'local' }),
      model: 'local-model',
    }),
  },
];

export const provider = (name) => providers.find((each) => each.name === name);

/** An agent whose provider talks to a server that plays these turns. */
export async function start({ connect }, turns, options) {
  const server = await serve(turns);
  const create = (more) =>
    Agent.create({ ...connect({ baseURL: server.baseURL, apiKey: 'test' }), ...options, ...more });
  return { ...server, agent: create(), create };
}

export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

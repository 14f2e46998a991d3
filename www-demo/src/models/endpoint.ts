import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { ModelSource } from './source';

export interface Endpoint {
  baseURL: string;
  modelId: string;
  apiKey: string;
}

/** The visitor's own model. The key lives in this closure, and is written nowhere. */
export function endpoint({ baseURL, modelId, apiKey }: Endpoint): ModelSource {
  return {
    name: modelId,
    scripted: false,
    create: (onRequest) =>
      createOpenAICompatible({
        name: 'endpoint',
        baseURL,
        apiKey,
        // Watching here shows the body that really went out, and never the key's header.
        async fetch(url, init) {
          const answered = onRequest(JSON.parse(String(init?.body)));
          const response = await fetch(url, init);
          if (!response.ok) return response;
          const body = response.body?.pipeThrough(new TransformStream({ flush: answered }));
          return new Response(body, response);
        },
      }).languageModel(modelId),
  };
}

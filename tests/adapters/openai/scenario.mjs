// One conversation for each official client: a picture, a failure and a background tool.

import { LLMock } from '@copilotkit/aimock';
import { Executor } from 'toolrun';
import { expect, onTestFinished } from 'vitest';
import { gate } from '../../providers/providers.mjs';

export const PLACEHOLDER = expect.stringMatching(/^Tool analyze is executing asynchronously/);
export const RESULTS = expect.stringContaining('Tool "analyze" (call_c) completed:\nScore 42\n');
export const NOTE = '[audio/wav content cannot be shown to this model]';
export const PNG = 'iVBORw==';
export const PDF = 'JVBERg==';
export const LINK = 'http://127.0.0.1/a';
export const SCHEMA = { type: 'object', properties: { kind: { type: 'string' } } };

const png = { mediaType: 'image/png', data: new Uint8Array([137, 80, 78, 71]) };
const media = [
  png,
  { mediaType: 'image/png', data: LINK },
  { mediaType: 'application/pdf', data: `data:application/pdf;base64,${PDF}` },
  { mediaType: 'application/pdf', data: LINK },
  { mediaType: 'audio/wav', data: 'UklGRg==' },
];

/** Runs a loop, and gives the body of its last request. */
export async function converse(Client, path, loop) {
  const toolCalls = [
    { id: 'call_a', name: 'draw', arguments: '{"kind":"pie"}' },
    { id: 'call_b', name: 'draw', arguments: '{"kind":"bar"}' },
    { id: 'call_c', name: 'analyze', arguments: '{}' },
  ];
  const turns = [{ toolCalls }, { content: 'Wait' }, { content: 'It is 42' }];
  const analysis = gate();
  const mock = new LLMock({ host: '127.0.0.1', port: 0 }).on({ predicate: () => true }, () => {
    if (turns.length === 2) analysis.open();
    return turns.shift();
  });
  const baseURL = (await mock.start()) + path;
  onTestFinished(() => mock.stop());

  const bodies = [];
  const record = (url, init) => {
    bodies.push(JSON.parse(init.body));
    return fetch(url, init);
  };
  const executor = Executor.create({
    tools: [
      {
        name: 'draw',
        description: 'Draws',
        parameters: SCHEMA,
        execute: ({ kind }) => (kind === 'pie' ? kind : Promise.reject(new Error('no bars'))),
        toModelOutput: (text) => ({ text, media }),
      },
      {
        name: 'analyze',
        blocking: false,
        execute: () => analysis,
        toModelOutput: () => ({ text: 'Score 42', media: [png] }),
      },
    ],
  });
  const client = new Client({ baseURL, apiKey: 'test', fetch: record });
  expect(await loop(client, executor)).toBe('It is 42');
  expect(bodies).toHaveLength(3);
  return bodies[2];
}

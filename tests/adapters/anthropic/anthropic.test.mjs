import Anthropic from '@anthropic-ai/sdk';
import { anthropicMessages } from 'toolrun/anthropic';
import { expect, test } from 'vitest';
import { complaints } from '../openai/compile.mjs';
import {
  converse,
  LINK,
  NOTE,
  PDF,
  PLACEHOLDER,
  PNG,
  RESULTS,
  SCHEMA,
} from '../openai/scenario.mjs';
import { loop } from './loop.ts';

test('the types fit the official client', () => {
  expect(complaints(new URL('loop.ts', import.meta.url))).toBe('');
});

test('Messages', async () => {
  const { tools, messages } = await converse(Anthropic, '', loop);
  const say = (text) => ({ type: 'text', text });
  const png = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } };
  const result = (tool_use_id, content) => ({ type: 'tool_result', tool_use_id, content });
  expect(tools[0]).toEqual({ name: 'draw', description: 'Draws', input_schema: SCHEMA });
  expect(messages.slice(2)).toEqual([
    {
      role: 'user',
      content: [
        result('call_a', [
          say('pie'),
          png,
          { type: 'image', source: { type: 'url', url: LINK } },
          {
            type: 'document',
            source: { type: 'base64', media_type: 'application/pdf', data: PDF },
          },
          { type: 'document', source: { type: 'url', url: LINK } },
          say(NOTE),
        ]),
        { ...result('call_b', 'Error: no bars'), is_error: true },
        result('call_c', PLACEHOLDER),
      ],
    },
    expect.objectContaining({ role: 'assistant' }),
    { role: 'user', content: [say(RESULTS), png] },
  ]);
});

test('an empty batch gives no message, since the API refuses an empty one', () => {
  expect(anthropicMessages([])).toEqual([]);
});

test('a call whose output is withheld is not an error: its tool ran', () => {
  const [{ content }] = anthropicMessages([{ toolCallId: 'a', status: 'withheld', content: '…' }]);
  expect(content[0]).not.toHaveProperty('is_error');
});

test('a forgotten await is named, rather than taken for no results', () => {
  expect(() => anthropicMessages(Promise.resolve([]))).toThrow('was given a promise');
});

import OpenAI from 'openai';
import { Executor } from 'toolrun';
import { chatMessages, responsesInput } from 'toolrun/openai';
import { expect, test } from 'vitest';
import { complaints } from './compile.mjs';
import { chatLoop, responsesLoop } from './loops.ts';
import { converse, LINK, NOTE, PDF, PLACEHOLDER, PNG, RESULTS, SCHEMA } from './scenario.mjs';

const text = (type) => (text) => ({ type, text });
const pdf = { filename: 'document.pdf', file_data: `data:application/pdf;base64,${PDF}` };
const draw = { name: 'draw', description: 'Draws', parameters: SCHEMA };

test('the types fit the official client', () => {
  expect(complaints(new URL('loops.ts', import.meta.url))).toBe('');
});

test.each([chatMessages, responsesInput])('%o names a forgotten await', async (convert) => {
  const results = Executor.create().execute([{ name: 'missing' }]);
  expect(() => convert(results)).toThrow(`${convert.name} was given a promise`);
  expect(() => convert([results])).toThrow('takes what execute');
  const [result] = await results;
  expect(() => convert(result)).toThrow('takes what execute');
});

test('Chat Completions', async () => {
  const { tools, messages } = await converse(OpenAI, '/v1', chatLoop);
  const say = text('text');
  const image = (url) => ({ type: 'image_url', image_url: { url } });
  const png = image(`data:image/png;base64,${PNG}`);
  expect(tools[0]).toEqual({ type: 'function', function: draw });
  expect(messages.slice(2)).toEqual([
    { role: 'tool', tool_call_id: 'call_a', content: 'pie' },
    { role: 'tool', tool_call_id: 'call_b', content: 'Error: no bars' },
    { role: 'tool', tool_call_id: 'call_c', content: PLACEHOLDER },
    {
      role: 'user',
      content: [
        say('Media from tool call call_a:'),
        png,
        image(LINK),
        { type: 'file', file: pdf },
        say(`[application/pdf content at ${LINK} cannot be shown to this model]`),
        say(NOTE),
      ],
    },
    expect.objectContaining({ role: 'assistant', content: 'Wait' }),
    { role: 'user', content: [say(RESULTS), png] },
  ]);
});

test('Responses', async () => {
  const { tools, input } = await converse(OpenAI, '/v1', responsesLoop);
  const say = text('input_text');
  const image = (image_url) => ({ type: 'input_image', image_url, detail: 'auto' });
  const png = image(`data:image/png;base64,${PNG}`);
  const result = (call_id, output) => ({ type: 'function_call_output', call_id, output });
  expect(tools[0]).toEqual({ type: 'function', ...draw, strict: false });
  expect(input.slice(4)).toEqual([
    result('call_a', [
      say('pie'),
      png,
      image(LINK),
      { type: 'input_file', ...pdf },
      { type: 'input_file', file_url: LINK },
      say(NOTE),
    ]),
    result('call_b', 'Error: no bars'),
    result('call_c', PLACEHOLDER),
    expect.objectContaining({ role: 'assistant' }),
    { role: 'user', content: [say(RESULTS), png] },
  ]);
});

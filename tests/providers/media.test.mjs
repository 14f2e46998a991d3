import { describe, expect, test } from 'vitest';
import { gate, providers, start } from './providers.mjs';
import { say } from './wire.mjs';

const png = { mediaType: 'image/png', data: new Uint8Array([137, 80, 78, 71]) };
const linked = { mediaType: 'image/png', data: 'http://127.0.0.1/a.png' };
const pdf = { mediaType: 'application/pdf', data: 'data:application/pdf;base64,JVBERg==' };
const zip = { mediaType: 'application/zip', data: 'UEsDBA==' };
const NOTE = '[application/zip content cannot be shown to this model]';

/** Each API's spelling of a text, and of `png`, `linked` and `pdf`. */
const PARTS = {
  chat: (text) => [
    { type: 'text', text },
    { type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw==' } },
    { type: 'image_url', image_url: { url: linked.data } },
    { type: 'file', file: { file_data: pdf.data } },
  ],
  responses: (text) => [
    { type: 'input_text', text },
    { type: 'input_image', image_url: 'data:image/png;base64,iVBORw==' },
    { type: 'input_image', image_url: linked.data },
    { type: 'input_file', file_data: pdf.data },
  ],
  messages: (text) => [
    { type: 'text', text },
    { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'iVBORw==' } },
    { type: 'image', source: { type: 'url', url: linked.data } },
    { type: 'document', source: { type: 'base64', data: 'JVBERg==' } },
  ],
};

const listOf = (request) => request.input ?? request.messages;
const call = (id, name) => ({ id, name, json: '{}' });
const toModelOutput = () => ({ text: 'A chart', media: [png, linked, pdf, zip] });

describe.each(providers)('$name', (provider) => {
  const parts = PARTS[provider.api];

  test("sends the user's media", async () => {
    const { agent, requests } = await start(provider, [say('Nice')]);
    await agent.run([{ type: 'text', text: 'Look' }, png, linked, pdf]);
    expect(listOf(requests[0])[0].content).toMatchObject(parts('Look'));
  });

  test("sends a tool's media as media, and a note for what it cannot read", async () => {
    const turns = [{ blocks: [call('a', 'draw'), call('b', 'count')] }, say('Nice')];
    const { agent, requests } = await start(provider, turns, {
      tools: [
        { name: 'draw', execute: () => 1, toModelOutput },
        { name: 'count', execute: () => 2 },
      ],
    });
    await agent.run('Draw');
    const shown = (text) => [...parts(text), { text: NOTE }];
    const expected = {
      chat: [
        { role: 'tool', tool_call_id: 'a', content: 'A chart' },
        { role: 'tool', tool_call_id: 'b', content: '2' },
        { role: 'user', content: shown('Media from tool call a:') },
      ],
      responses: [
        { call_id: 'a', output: shown('A chart') },
        { call_id: 'b', output: '2' },
      ],
      messages: [
        {
          content: [
            { tool_use_id: 'a', content: shown('A chart') },
            { tool_use_id: 'b', content: '2' },
          ],
        },
      ],
    }[provider.api];
    expect(listOf(requests[1]).slice(-expected.length)).toMatchObject(expected);
  });

  test("sends a background tool's media with its results message", async () => {
    const drawn = gate();
    const turns = [{ blocks: [call('a', 'draw')] }, say('Wait'), say('Nice')];
    const { agent, requests } = await start(provider, turns, {
      tools: [{ name: 'draw', blocking: false, execute: () => drawn, toModelOutput }],
    });
    await agent.run('Draw');
    drawn.open(1);
    await agent.idle();
    expect(listOf(requests[2]).at(-1).content).toMatchObject([
      ...parts(expect.stringContaining('A chart')),
      { text: NOTE },
    ]);
  });
});

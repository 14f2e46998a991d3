import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { say, serve } from './wire.mjs';

// A provider reads its base URL when it is first imported, so this needs a process of its own.
const PROGRAM = `
  import { Agent } from 'toolrun';

  const [connector, model, baseURL] = process.argv.slice(1);
  const { fetch } = globalThis;
  globalThis.fetch = (url, init) => {
    if (!String(url).startsWith(baseURL)) throw new Error('Not the test server: ' + url);
    return fetch(url, init);
  };
  const agent = Agent.create({ connector, model, tools: [{ name: 'look', execute: () => 'Found' }] });
  console.log((await agent.run('Go')).output_text);
`;

test.each([
  ['openai', 'gpt-5', { type: 'function_call_output', call_id: 'a', output: 'Found' }],
  ['anthropic', 'claude-sonnet-4-6', { content: [{ tool_use_id: 'a', content: 'Found' }] }],
])('the connector named %s is set up by the environment', async (connector, model, result) => {
  const turns = [{ blocks: [{ id: 'a', name: 'look', json: '{}' }] }, say('Done')];
  const { baseURL, requests } = await serve(turns);
  const prefix = connector.toUpperCase();
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--input-type=module', '--eval', PROGRAM, connector, model, baseURL],
    { env: { [`${prefix}_BASE_URL`]: baseURL, [`${prefix}_API_KEY`]: 'test' } },
  );
  expect(stdout).toBe('Done\n');
  expect(requests[1].model).toBe(model);
  expect((requests[1].input ?? requests[1].messages).at(-1)).toMatchObject(result);
});

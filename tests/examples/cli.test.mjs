// The command-line agent as a process, with the real filesystem server and Anthropic provider.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { expect, onTestFinished, test } from 'vitest';

const QUESTION = 'Allow? [y/N] ';
const write = (path) => ({
  id: `call_${path}`,
  name: 'write_file',
  arguments: JSON.stringify({ path, content: 'Buy milk' }),
});

/** Starts the agent on an empty folder, with a model that gives these answers in turn. */
async function start(...answers) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'toolrun-')));
  const requests = [];
  const mock = new LLMock({ host: '127.0.0.1', port: 0 }).on({}, (request) => {
    const answer = answers[requests.push(request) - 1];
    return typeof answer === 'function' ? answer() : answer;
  });
  const env = { ANTHROPIC_BASE_URL: `${await mock.start()}/v1`, ANTHROPIC_API_KEY: 'none' };
  const stdio = ['pipe', 'pipe', 'inherit'];
  const child = spawn(process.execPath, ['examples/cli/main.mjs', folder], { env, stdio });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await mock.stop();
    rmSync(folder, { recursive: true });
  });

  let unread = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    unread += text;
  });
  /** Waits for `text`, and gives what was printed before it. */
  async function see(text) {
    while (!unread.includes(text)) await once(child.stdout, 'data');
    const before = unread.slice(0, unread.indexOf(text));
    unread = unread.slice(before.length + text.length);
    return before;
  }
  async function answer(prompt, line) {
    const before = await see(prompt);
    child.stdin.write(`${line}\n`);
    return before;
  }
  const results = () => requests.at(-1).messages.filter(({ role }) => role === 'tool');
  return { folder, child, exited, see, answer, results };
}

test('asks about each change in turn, and makes only the approved one', async () => {
  const list = { name: 'list_directory', arguments: '{"path":"."}' };
  const cli = await start({ toolCalls: [write('a'), write('b'), list] }, { content: 'Saved.' });
  await cli.answer('> ', 'Write two notes.');
  expect(await cli.answer(QUESTION, 'y')).toContain('"path":"a"');
  expect(await cli.answer(QUESTION, '')).toContain('"path":"b"');
  await cli.see('Saved.');

  expect(readdirSync(cli.folder)).toEqual(['a']);
  expect(readFileSync(join(cli.folder, 'a'), 'utf8')).toBe('Buy milk');
  const [, denied, listed] = cli.results();
  expect(denied.content).toMatch(/^Blocked/);
  expect(listed.content).toBe('[FILE] a');
  cli.child.stdin.end();
  expect(await cli.exited).toEqual([0, null]);
});

test('Ctrl-C at a question changes nothing, and a later "y" is only a message', async () => {
  const cli = await start({ toolCalls: [write('a'), write('b')] }, { content: 'Yes to what?' });
  await cli.answer('> ', 'Write two notes.');
  await cli.answer(QUESTION, 'y');
  await cli.see(QUESTION);
  cli.child.kill('SIGINT');
  await cli.answer('[stopped]\n> ', 'y');
  await cli.see('Yes to what?');

  expect(readdirSync(cli.folder)).toEqual([]);
  expect(cli.results().map(({ content }) => content.split(':')[0])).toEqual(['Blocked', 'Blocked']);
});

test('Ctrl-C stops a model call, and at the prompt it ends the program', async () => {
  const gate = Promise.withResolvers();
  const cli = await start(
    () => {
      cli.child.kill('SIGINT');
      return gate.promise;
    },
    { content: 'Hello.' },
  );
  await cli.answer('> ', 'Think hard.');
  await cli.see('[stopped]');
  gate.resolve({ content: 'Too late.' });
  await cli.answer('> ', 'Hello?');
  expect(await cli.see('> ')).toBe('Hello.\n');
  cli.child.kill('SIGINT');
  expect(await cli.exited).toEqual([0, null]);
});

test("the model's control characters do not reach the terminal", async () => {
  const cli = await start({ content: 'a\u001b[8m\u202eb' });
  await cli.answer('> ', 'Hello?');
  expect(await cli.see('> ')).toBe('a\\u{1b}[8m\\u{202e}b\n');
});

// A command-line agent on one folder's files. It asks before each change, and Ctrl-C stops a turn.
//
//   ANTHROPIC_API_KEY=… node examples/cli/main.mjs FOLDER

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Agent } from 'toolrun';
import { connectFiles } from './files.mjs';
import { ask, close, onInterrupt, print } from './terminal.mjs';

const [path = ''] = process.argv.slice(2);
if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
  console.error('Name a folder that exists: node examples/cli/main.mjs FOLDER');
  process.exit(2);
}

const folder = resolve(path);
const { client, tools } = await connectFiles(folder);
const agent = Agent.create({
  connector: 'anthropic',
  model: 'claude-sonnet-4-6',
  instructions: `You work on the files in ${folder}.`,
  tools,
});
agent.on('text:delta', ({ text }) => print(text));
agent.on('tool:result', ({ result }) => print(`\n[${result.toolName}: ${result.status}]\n`));

/** Answers one message. The agent pauses for approval, so the questions come one at a time. */
async function respond(message, signal) {
  let response = await agent.run(message, { signal });
  while (response.status === 'needs_approval') {
    const decisions = {};
    for (const { toolCallId, toolName, args } of response.pendingApprovals) {
      print(`\n${toolName} ${JSON.stringify(args)}\n`);
      decisions[toolCallId] = { approved: (await ask('Allow? [y/N] ', signal)) === 'y' };
    }
    response = await agent.resume(decisions, { signal });
  }
  print(response.status === 'completed' ? '\n' : `\n[${response.status}]\n`);
}

let turn;
onInterrupt(() => (turn ? turn.abort() : close()));

for (;;) {
  const message = await ask('> ');
  if (message === undefined) break;
  if (message === '') continue;
  turn = new AbortController();
  // A turn stopped at a question leaves the agent paused, and the next message denies those calls.
  await respond(message, turn.signal).catch((error) =>
    print(`\n[${turn.signal.aborted ? 'stopped' : error.message}]\n`),
  );
  turn = undefined;
}
await client.close();

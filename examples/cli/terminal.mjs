// Questions, output and Ctrl-C.

import { once } from 'node:events';
import { createInterface } from 'node:readline';

const terminal = createInterface({ input: process.stdin, output: process.stdout });
const closed = new AbortController();
terminal.once('close', () => closed.abort());

/** Writes text with its control characters spelled out, so that a model cannot disguise a question. */
export function print(text) {
  const spell = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  process.stdout.write(text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, spell));
}

/** Resolves to the next line, or to `undefined` at the end of input. Rejects if `signal` fires. */
export async function ask(prompt, signal = closed.signal) {
  if (closed.signal.aborted) return undefined;
  terminal.setPrompt(prompt);
  terminal.prompt();
  try {
    const [line] = await once(terminal, 'line', {
      signal: AbortSignal.any([signal, closed.signal]),
    });
    return line.trim();
  } catch (error) {
    if (!closed.signal.aborted) throw error;
  }
}

/** On a terminal, readline takes Ctrl-C as a key, so the MCP server does not get the signal too. */
export function onInterrupt(listener) {
  terminal.on('SIGINT', listener);
  process.on('SIGINT', listener);
}

export const close = () => terminal.close();

// `chat()`, alone and through the adapter.

import { chat } from '@tanstack/ai';
import { toolrunChat } from 'toolrun/tanstack';
import { prepare, read } from '../contenders/tanstack.mjs';
import { checkRun } from '../script.mjs';

const work = (script, runChat) => ({
  run: prepare(script, undefined, runChat),
  check: (outcome) => checkRun(script, read(outcome)),
});

export const bare = (script) => work(script, chat);

export const adapted = (script) => work(script, toolrunChat());

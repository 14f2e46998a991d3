// `streamText`, alone and through the adapter.

import { streamText } from 'ai';
import { createToolrun } from 'toolrun/ai-sdk';
import { optionsOf, read, streamSteps, toolsOf } from '../contenders/ai.mjs';
import { checkRun } from '../script.mjs';

function work(script, partsOf) {
  const tools = toolsOf(script);
  return {
    run: () => streamSteps({ ...optionsOf(script), tools }, partsOf),
    check: (steps) => checkRun(script, read(steps)),
  };
}

export const bare = (script) => work(script, (options) => streamText(options).stream);

export const adapted = (script) => work(script, createToolrun().streamText);

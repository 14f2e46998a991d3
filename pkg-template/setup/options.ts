// The options of `create`: what each must be, and the part of them that the engine needs.

import type { AgentOptions } from '../types/options.js';
import {
  ANYTHING,
  BOOLEAN,
  COUNT,
  check,
  DELAY,
  FUNCTION,
  LIMIT,
  LIST,
  OBJECT,
  type Rules,
  TEXT,
  TIMEOUT,
} from './check.js';

export type Options = Partial<AgentOptions>;

const HOOKS: Rules = {
  onBeforeToolCall: FUNCTION,
  onApproval: FUNCTION,
  onAfterToolCall: FUNCTION,
  onError: FUNCTION,
};

const EXECUTOR: Rules = {
  tools: LIST,
  hooks: HOOKS,
  asyncTools: {
    autoContinue: BOOLEAN,
    batchWindowMs: DELAY,
    asyncTimeout: TIMEOUT,
    concurrency: LIMIT,
    maxContinuations: COUNT,
  },
  onResult: FUNCTION,
  onToolExecute: FUNCTION,
  concurrency: LIMIT,
  timeout: TIMEOUT,
  maxResultChars: LIMIT,
};

const AGENT: Rules = {
  ...EXECUTOR,
  hooks: { ...HOOKS, onBeforeModelCall: FUNCTION },
  connector: ANYTHING,
  model: ANYTHING,
  modelOptions: OBJECT,
  instructions: TEXT,
  maxIterations: LIMIT,
  messages: LIST,
  snapshot: ANYTHING,
  onCheckpoint: FUNCTION,
};

export function checkOptions(options: Options, isAgent: boolean): void {
  check(() => 'options', options, isAgent ? AGENT : EXECUTOR);
}

/** The engine's `Config`. What is left out gets the engine's default. */
export function engineConfig(options: Options): object {
  const { concurrency, timeout, maxResultChars, maxIterations, asyncTools, hooks } = options;
  const present = (hooks || options.onCheckpoint) && {
    before: !!hooks?.onBeforeToolCall,
    approval: !!hooks?.onApproval,
    after: !!hooks?.onAfterToolCall,
    model: !!hooks?.onBeforeModelCall,
    checkpoint: !!options.onCheckpoint,
  };
  return defined({
    concurrency,
    timeout,
    maxResultChars,
    maxIterations,
    asyncTools: asyncTools && defined(asyncTools),
    hooks: present,
  });
}

function defined(fields: object): object {
  const kept: Record<string, unknown> = {};
  for (const key in fields) {
    const value: unknown = fields[key as keyof typeof fields];
    if (value !== undefined) kept[key] = value;
  }
  return kept;
}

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

/** What a conversation uses of its options after `create`. It keeps no history or snapshot alive. */
export type Kept = Pick<
  Options,
  'hooks' | 'onResult' | 'onToolExecute' | 'onCheckpoint' | 'instructions'
>;

export function keep(options: Options): Kept {
  // Only a method of a class needs its object, and with it everything else that it holds.
  const callback = <Key extends 'onResult' | 'onToolExecute' | 'onCheckpoint'>(
    key: Key,
  ): Kept[Key] =>
    options[key] && !Object.hasOwn(options, key)
      ? (options[key].bind(options) as Kept[Key])
      : options[key];
  return {
    hooks: options.hooks,
    instructions: options.instructions,
    onResult: callback('onResult'),
    onToolExecute: callback('onToolExecute'),
    onCheckpoint: callback('onCheckpoint'),
  };
}

/** What the engine reads of the options. What is undefined gets the engine's default. */
export function engineSettings(options: Options): object {
  const { asyncTools, hooks } = options;
  return {
    concurrency: options.concurrency,
    timeout: options.timeout,
    maxResultChars: options.maxResultChars,
    maxIterations: options.maxIterations,
    autoContinue: asyncTools?.autoContinue,
    batchWindowMs: asyncTools?.batchWindowMs,
    asyncTimeout: asyncTools?.asyncTimeout,
    asyncConcurrency: asyncTools?.concurrency,
    maxContinuations: asyncTools?.maxContinuations,
    before: !!hooks?.onBeforeToolCall,
    approval: !!hooks?.onApproval,
    after: !!hooks?.onAfterToolCall,
    model: !!hooks?.onBeforeModelCall,
    checkpoint: !!options.onCheckpoint,
  };
}

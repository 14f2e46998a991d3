// `chat()` validates a call before we see it. What is left to validate is a hook's edit.

import { type AnyTool, isStandardSchema } from '@tanstack/ai';
import type { Arguments, Hooks, Tool } from '../../index.js';

/** Input that has been through its schema, whose transforms must not run twice. */
class Validated {
  constructor(readonly value: unknown) {}
}

/** The schema for the executor to hold a tool's calls to, and how to send it `chat()`'s input. */
export function argumentsOf(
  { inputSchema }: AnyTool,
  hooks: Hooks | undefined,
): { parameters: Tool['parameters']; pack(input: unknown): unknown } {
  const editable = hooks?.onBeforeToolCall ?? hooks?.onApproval;
  // A JSON Schema transforms nothing, so it can simply be checked again.
  if (editable && !isStandardSchema(inputSchema)) {
    return { parameters: inputSchema, pack: (input) => input };
  }
  const standard = {
    version: 1 as const,
    vendor: 'toolrun',
    jsonSchema: { input: () => ({}) },
    validate: (args: unknown) => {
      const { input } = args as Arguments;
      return input instanceof Validated ? input : inputSchema['~standard'].validate(args);
    },
  };
  return {
    parameters: { '~standard': standard },
    pack: (input) => ({ input: new Validated(input) }),
  };
}

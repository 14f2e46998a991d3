import { type AnyTool, isStandardSchema } from '@tanstack/ai';
import type { Hooks, Tool } from '../../index.js';
import { editsSchema, Validated } from '../common/validated.js';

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
  return {
    parameters: editsSchema((args) => inputSchema['~standard'].validate(args)),
    pack: (input) => new Validated(input),
  };
}

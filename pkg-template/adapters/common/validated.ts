// Hosts validate a call before we see it. What is left to validate is a hook's edit.

import type { Tool } from '../../index.js';

/** Input that has been through its schema, whose transforms must not run twice. */
export class Validated {
  constructor(readonly value: unknown) {}
}

/** A Standard Schema that lets `Validated` input through, and checks any other with `validate`. */
export function editsSchema(validate: (args: unknown) => unknown): Tool['parameters'] {
  const standard = {
    version: 1,
    vendor: 'toolrun',
    jsonSchema: { input: () => ({}) },
    validate: (args: unknown) => (args instanceof Validated ? args : validate(args)),
  } as const;
  return { '~standard': standard };
}

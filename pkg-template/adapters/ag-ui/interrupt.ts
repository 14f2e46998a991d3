import type { Interrupt } from '@ag-ui/core';
import type { PendingApproval } from '../../index.js';

/** How TanStack knows a plain yes or no: the digest of `{"approve":null,"reject":null}`. */
const PLAIN_APPROVAL = 'sha256:22f76d9a1c618a3cfaa891208a14f6e5e6ab1be4ff1c38cc8a8cd1e8fd0c0e4e';

/** TanStack requires these digests, but compares them only with schemas that it was given. */
const NO_SCHEMA = 'none';

/** A paused call, as the question that a client answers in its next request's `resume`. */
export function interruptOf(approval: PendingApproval, runId: string): Interrupt {
  const { toolCallId, toolName, args } = approval;
  return {
    id: toolCallId,
    reason: 'tool_call',
    message: `Approve ${toolName}?`,
    toolCallId,
    metadata: {
      kind: 'approval',
      toolName,
      input: args,
      // TanStack's client shows an interrupt without this, but cannot answer it.
      'tanstack:interruptBinding': {
        v: 1,
        kind: 'tool-approval',
        interruptId: toolCallId,
        interruptedRunId: runId,
        generation: 0,
        toolCallId,
        toolName,
        originalArgs: args,
        approvalSchemaHash: PLAIN_APPROVAL,
        inputSchemaHash: NO_SCHEMA,
        responseSchemaHash: NO_SCHEMA,
      },
    },
  };
}

// An edit replaces all of a call's arguments, so only a client that saw them all may make one.
// Even then it does not overrule the server's before-hook.

import type { Agent, ApprovalDecision, ApprovalDecisions, PendingApproval } from '../../index.js';
import { checksum } from '../../values/checksum.js';
import { recordedArguments } from './recorded.js';
import type { Show } from './shown.js';

/** These decisions, less any edit that would drop or replace what the server set. */
export function vetEdits(
  decisions: ApprovalDecisions,
  agent: Agent,
  show: Show,
): ApprovalDecisions {
  const byId = new Map(
    agent.getPendingApprovals().map((approval) => [approval.toolCallId, approval]),
  );
  const vet = (decision: ApprovalDecision, approval?: PendingApproval): ApprovalDecision => {
    if (!decision.approved || decision.args === undefined) return decision;
    if (approval) {
      const shown = JSON.stringify(show(approval));
      // A form may come back unchanged, but with its keys in another order.
      if (checksum(decision.args) === checksum(JSON.parse(shown))) return { approved: true };
      const isOwn = shown === JSON.stringify(approval.args) && isAsWritten(agent, approval);
      if (isOwn) return { ...decision, recheck: true };
    }
    const edited = JSON.stringify(decision.args);
    // A new call takes them through the before-hook, and is put up for approval again.
    return { approved: false, reason: `The user asks for this call again, with: ${edited}` };
  };
  return Object.fromEntries(
    Object.entries(decisions).map(([id, decision]) => [id, vet(decision, byId.get(id))]),
  );
}

/** If the hook or the schema changed a value, such as dollars to cents, it would do so twice. */
function isAsWritten(agent: Agent, { toolCallId, args }: PendingApproval): boolean {
  const written = Object.entries(recordedArguments(agent, toolCallId) ?? {});
  return written.every(([key, value]) => checksum(value) === checksum(args[key]));
}

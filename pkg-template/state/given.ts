// Background results that a program supplies itself, in either of the two result shapes.

import type { Execution } from '../link/execution.js';
import { refuse } from '../setup/check.js';
import type { ToolExecuteResult, ToolResult } from '../types/results.js';
import { errorMessageOf, isFailure } from '../wire/status.js';
import { Call } from './call.js';
import type { Emitter } from './emitter.js';
import type { History } from './history.js';
import { type Outcome, outcomeOf } from './request.js';

export function givenOutcomes(
  results: readonly (ToolResult | ToolExecuteResult)[],
  execution: Execution,
  { history, emitter }: { history: History; emitter: Emitter },
): Outcome<Call>[] {
  if (!Array.isArray(results as unknown)) refuse('results', 'must be an array.');
  if (results.length === 0) return [];
  const calls = history.messages.flatMap(
    (message) => ('toolCalls' in message && message.toolCalls) || [],
  );
  const names = new Map(calls.map(({ id, name }) => [id, name]));

  return results.map((result, index) => {
    if (typeof result?.toolCallId !== 'string') refuse(`results[${index}]`, 'needs a toolCallId.');
    const { toolCallId, toolName, status, content, media } = result as Partial<ToolResult> &
      typeof result;
    const name = String(toolName ?? names.get(toolCallId) ?? 'unknown');
    const call = new Call(toolCallId, name, {}, execution, emitter);
    if (media) call.toModelOutput = () => ({ text: String(content), media });
    if (status === undefined || !(isFailure(status) || status === 'running')) {
      const [, ending, value] = outcomeOf({ ...result, status: status && 'success' });
      return [call, ending, value];
    }
    const bare = typeof content === 'string' ? errorMessageOf({ content }) : content;
    const [, , error] = outcomeOf({ ...result, status: 'error', content: bare });
    return [call, status === 'running' ? 'error' : status, error];
  });
}

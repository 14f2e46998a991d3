import type { AgentEvents, ToolEvents } from '../types/events.js';
import { refuse, refuseUnknown } from './check.js';

const TOOL_EVENTS = {
  'tool:call': true,
  'tool:approval': true,
  'tool:start': true,
  'tool:progress': true,
  'tool:result': true,
  'async:tool:started': true,
  'async:tool:complete': true,
  'async:tool:error': true,
  'async:tool:timeout': true,
  'async:tool:cancelled': true,
} satisfies Record<keyof ToolEvents, true>;

const AGENT_EVENTS = {
  ...TOOL_EVENTS,
  'execution:start': true,
  'execution:complete': true,
  'execution:error': true,
  'text:delta': true,
  'reasoning:delta': true,
  'tool:call:start': true,
  'tool:call:delta': true,
  'async:continuation:start': true,
  'async:results:injected': true,
  'async:continuation:limit': true,
} satisfies Record<keyof AgentEvents, true>;

/** Refuses a listener that could never be called. */
export function checkListener(type: string, listener: unknown, isAgent: boolean): void {
  const events = isAgent ? AGENT_EVENTS : TOOL_EVENTS;
  if (!Object.hasOwn(events, type))
    refuseUnknown(`event "${type}"`, String(type), Object.keys(events));
  if (typeof listener !== 'function') refuse('listener', 'must be a function.');
}

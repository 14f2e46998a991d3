// The part of `@librechat/agents` that we use. Its own declarations resolve only with a bundler's
// rules and its private path aliases, so importing them would break most programs' type checks.

export interface Batch {
  toolCalls: { id: string; name: string; args: Record<string, unknown> }[];
  userId?: string;
  agentId?: string;
  configurable?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
  /** Set for a subagent's batches. */
  executionContext?: object;
  signal?: AbortSignal;
  resolve(results: HostResult[]): void;
  reject(error: unknown): void;
  onResult?(result: HostResult): void;
}

export interface HostResult {
  toolCallId: string;
  status: 'success' | 'error';
  content: string;
  errorMessage?: string;
  artifact?: { content: Block[] };
}

export type Block =
  { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } };

export interface InjectedMessage {
  role: 'user';
  content: string | Block[];
  source: 'hook';
  isMeta: boolean;
}

export interface Graph {
  runId: string | undefined;
  /** Replaced each time the graph starts afresh, so it stands for one run. */
  breakerAbort: object;
  signal?: AbortSignal;
  callerSignal?: AbortSignal;
  /** Cleared when the run is over. */
  hookRegistry: Registry | undefined;
  humanInTheLoop: { enabled?: boolean } | undefined;
  agentContexts: ReadonlyMap<string, unknown>;
  toolCallStepIds: ReadonlyMap<string, string>;
  getRunMessages(): { content: unknown }[] | undefined;
  closeUnfinishedRunSteps(...args: never[]): Promise<void>;
}

interface HookInputs {
  PostToolBatch: { entries: { toolUseId: string; stepId?: string }[] };
  Stop: {
    messages: unknown[];
    stopReason?: string;
    continuationBudgetRemaining: number;
  };
}

type HookOutput = { decision?: 'block'; injectedMessages?: InjectedMessage[] };

export type Hook<Event extends keyof HookInputs> = (
  input: HookInputs[Event],
  signal: AbortSignal,
) => HookOutput | Promise<HookOutput>;

export interface Registry {
  register(event: keyof HookInputs, matcher: { hooks: unknown[]; timeout?: number }): () => void;
  hasHookFor(event: 'PostToolUse' | 'PostToolUseFailure', runId?: string): boolean;
}

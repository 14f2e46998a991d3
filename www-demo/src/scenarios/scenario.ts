import type {
  Agent,
  ApprovalDecision,
  AsyncToolConfig,
  HookCall,
  LanguageModel,
  Model,
} from 'toolrun';

/** A call at work. A tool's `ctx` is one. */
export interface Call {
  toolCallId: string;
  toolName: string;
  signal?: AbortSignal;
}

/** What the page lends to a scenario's code. */
export interface Page {
  model: Model | LanguageModel;
  asyncTools: AsyncToolConfig;
  /** Draws the agent's events and wires the buttons to it. Returns the same agent. */
  watch(agent: Agent): Agent;
  /** Stands in for real work: gives `output` after the duration that is set for the tool. */
  work(call: Call, output: string): Promise<string>;
  /** Asks the visitor to decide on a call. */
  ask(call: HookCall): Promise<ApprovalDecision>;
  /** Shows an error in the conversation. */
  report(error: unknown): void;
  /** Lanes for calls that are made without toolrun. */
  baseline: { start(toolName: string): Call; show(outputs: string[]): void };
}

/** A call that the scripted model makes. */
export interface ScriptedCall {
  name: string;
  args: Record<string, string>;
  /** What the model calls the result when it speaks of it. */
  subject: string;
  /** How long the tool takes, until the visitor changes it. */
  ms: number;
}

/** What the scripted model says and calls in its first turn. */
export interface Script {
  opening: string;
  calls: ScriptedCall[];
  /** How long it takes to write one call. */
  msPerCall?: number;
}

export interface Scenario extends Script {
  id: string;
  title: string;
  summary: string;
  asyncTools?: AsyncToolConfig;
  run(page: Page): Promise<void>;
  /** The text of the file that `run` comes from. */
  source: string;
}

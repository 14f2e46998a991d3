import type { Agent, ApprovalDecision, AsyncToolConfig, HookCall } from 'toolrun';
import type { ModelSource } from '../models/source';
import type { Call, Page, Scenario } from '../scenarios/scenario';
import { sleep } from '../sleep';
import { Recorder } from './recorder';
import { type Approval, Recording } from './recording';

/** What the visitor can change. */
export interface Settings {
  asyncTools: Required<Pick<AsyncToolConfig, 'autoContinue' | 'batchWindowMs' | 'asyncTimeout'>>;
  /** Milliseconds, by tool name. */
  durations: Record<string, number>;
}

/** What a playback is doing, or what it needs from the visitor. */
export type Phase = 'running' | 'asking' | 'background' | 'queued' | 'interrupted' | 'finished';

/** One play of a scenario: it runs the scenario's code, and carries out the visitor's commands. */
export class Playback {
  readonly recording: Recording;
  // Every scenario calls `watch` before it first awaits, so the constructor sets both.
  #agent!: Agent;
  #recorder!: Recorder;

  constructor(scenario: Scenario, settings: Settings, source: ModelSource, onChange: () => void) {
    this.recording = new Recording(onChange);
    const { asyncTools, durations } = structuredClone(settings);
    const page: Page = {
      asyncTools,
      model: source.create((sent) => this.#recorder.request(sent), scenario),
      watch: (agent) => this.#watch(agent),
      work: (call, output) => this.#work(call, output, durations[call.toolName] ?? 0),
      ask: (call) => this.#ask(call),
      report: (error) => this.#recorder.fail(error),
      baseline: { start: (name) => this.#startBaseline(name), show: () => this.#showBaseline() },
    };
    this.#showFailureOf(scenario.run(page));
  }

  get phase(): Phase {
    if (this.#recorder.running) return this.#questions.length > 0 ? 'asking' : 'running';
    if (this.#agent.hasPendingAsyncTools()) return 'background';
    if (this.#hasQueuedResults) return 'queued';
    if (this.recording.entries.at(-1)?.kind === 'failure') return 'interrupted';
    return this.recording.busy ? 'running' : 'finished';
  }

  get canAbort(): boolean {
    return this.#recorder.running;
  }

  get canContinue(): boolean {
    const unanswered = this.#agent.messages.at(-1)?.role === 'tool';
    return !this.#recorder.running && (this.#hasQueuedResults || unanswered);
  }

  abort(): void {
    this.#agent.abort();
  }

  cancel(toolCallId: string): void {
    this.#agent.cancelAsyncTool(toolCallId);
  }

  /** Delivers the queued results, or goes on from where a run was cut short. */
  continue(): void {
    const agent = this.#agent;
    this.#showFailureOf(this.#hasQueuedResults ? agent.continueWithAsyncResults() : agent.resume());
  }

  destroy(): void {
    this.#agent.destroy();
  }

  get #hasQueuedResults(): boolean {
    return this.#agent.getPendingAsyncTools().some(({ status }) => status !== 'running');
  }

  get #questions(): Approval[] {
    const approvals = this.recording.entries.filter((entry) => entry.kind === 'approval');
    return approvals.filter(({ decide }) => decide);
  }

  #showFailureOf(work: Promise<unknown>): void {
    work.catch((error) => this.#recorder.fail(error));
  }

  #watch(agent: Agent): Agent {
    this.#agent = agent;
    this.#recorder = new Recorder(agent, this.recording);
    agent.on('execution:error', () => {
      for (const question of this.#questions) question.decide = undefined;
    });
    return agent;
  }

  async #work(call: Call, output: string, ms: number): Promise<string> {
    await sleep(ms, call.signal);
    this.recording.change((now) => (this.recording.lane(call).ended ??= now));
    return output;
  }

  #ask(call: HookCall): Promise<ApprovalDecision> {
    return new Promise((resolve) => {
      const question: Approval = {
        kind: 'approval',
        call,
        decide: (decision) => {
          this.recording.change(() => (question.decide = undefined));
          resolve(decision);
        },
      };
      this.recording.change(() => this.recording.entries.push(question));
    });
  }

  #startBaseline(toolName: string): Call {
    const call = { toolCallId: `baseline:${toolName}`, toolName };
    this.recording.change((started) =>
      Object.assign(this.recording.lane(call), { baseline: true, started }),
    );
    return call;
  }

  #showBaseline(): void {
    this.recording.change((emitted) => {
      for (const lane of this.recording.lanes)
        if (lane.baseline) Object.assign(lane, { status: 'success', emitted });
    });
  }
}

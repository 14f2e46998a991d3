import type { Scenario } from './scenario';

const runs = import.meta.glob<Scenario['run']>('./code/*.ts', { eager: true, import: 'run' });
const sources = import.meta.glob<string>('./code/*.ts', {
  eager: true,
  import: 'default',
  query: '?raw',
});

/** Adds the scenario's code. One file is both run and shown, so the two cannot drift apart. */
function withCode(story: Omit<Scenario, 'run' | 'source'>): Scenario {
  const file = `./code/${story.id}.ts`;
  const [run, source] = [runs[file], sources[file]];
  if (!run || !source) throw new Error(`${file} is missing`);
  return { ...story, run, source };
}

const quarter = { quarter: 'Q4' };
const city = { city: 'Lisbon' };
const branch = { branch: 'main' };
const topic = { topic: 'failed logins' };

export const scenarios: [Scenario, ...Scenario[]] = [
  withCode({
    id: 'background',
    title: 'Background tool',
    summary:
      'The model answers while the slow analysis is still running. When that ends, toolrun goes back to the model with the result, by itself.',
    opening: 'Let me pull the numbers.',
    calls: [
      { name: 'revenue', args: quarter, subject: 'Revenue', ms: 400 },
      { name: 'top_deals', args: quarter, subject: 'Top deals', ms: 1200 },
      { name: 'analyze_churn', args: quarter, subject: 'Churn', ms: 3400 },
    ],
  }),
  withCode({
    id: 'fast-and-slow',
    title: 'Fast beside slow',
    summary:
      'The model needs the whole batch, but your user does not. toolrun emits each result as its call ends; Promise.all holds them all for the slowest.',
    opening: 'Checking all three.',
    calls: [
      { name: 'weather', args: city, subject: 'Weather', ms: 300 },
      { name: 'hotels', args: city, subject: 'Hotels', ms: 1100 },
      { name: 'flights', args: city, subject: 'Flights', ms: 2800 },
    ],
  }),
  withCode({
    id: 'window',
    title: 'Shared window',
    summary:
      'Background results that arrive close together share one model call. Set batchWindowMs to 0, and each gets a call of its own.',
    asyncTools: { batchWindowMs: 1500 },
    opening: 'Starting the checks.',
    calls: [
      { name: 'lint', args: branch, subject: 'Lint', ms: 1400 },
      { name: 'typecheck', args: branch, subject: 'Types', ms: 2000 },
      { name: 'unit_tests', args: branch, subject: 'Unit tests', ms: 2600 },
      { name: 'e2e_tests', args: branch, subject: 'End-to-end tests', ms: 4400 },
    ],
  }),
  withCode({
    id: 'eager',
    title: 'Eager start',
    summary:
      'The search only reads, so it starts as soon as the model has written its call. The tools with side effects wait until the turn is complete.',
    opening: 'On it.',
    msPerCall: 800,
    calls: [
      { name: 'search_docs', args: topic, subject: 'Docs', ms: 1900 },
      { name: 'open_ticket', args: topic, subject: 'Ticket', ms: 600 },
      { name: 'notify_team', args: topic, subject: 'Team notice', ms: 400 },
    ],
  }),
  withCode({
    id: 'approval',
    title: 'Approval',
    summary:
      'The email waits for you, and the calendar check does not. Edit the arguments before you approve, and the tool runs with yours.',
    opening: 'I have drafted the email.',
    calls: [
      {
        name: 'send_email',
        args: { to: 'all@example.com', subject: 'We launch on Friday' },
        subject: 'Email',
        ms: 800,
      },
      { name: 'check_calendar', args: {}, subject: 'Calendar', ms: 600 },
    ],
  }),
  withCode({
    id: 'after-hook',
    title: 'Failing hook',
    summary:
      'The hook that should redact a card number throws. That output is withheld from your code and from the model, and the other two results are kept.',
    opening: 'Reading the account.',
    calls: [
      { name: 'read_plan', args: {}, subject: 'Plan', ms: 500 },
      { name: 'read_billing', args: {}, subject: 'Billing', ms: 1100 },
      { name: 'read_usage', args: {}, subject: 'Usage', ms: 1900 },
    ],
  }),
  withCode({
    id: 'timeout',
    title: 'Timeout',
    summary:
      'One blocking call and one background call run out of time. Each still gets exactly one result, so the model can say what happened.',
    asyncTools: { asyncTimeout: 3000 },
    opening: 'Checking the system.',
    calls: [
      { name: 'ping_api', args: {}, subject: 'API', ms: 400 },
      { name: 'ping_replica', args: {}, subject: 'Replica', ms: 5000 },
      { name: 'scan_logs', args: {}, subject: 'Log scan', ms: 6000 },
    ],
  }),
];

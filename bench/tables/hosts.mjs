// Each adapter against the same host without it. A file in `hosts/` exports `bare` and `adapted`,
// which take a script and give `run`, `check` and, if there is something to stop, `close`.

import { timePerRun } from '../measure.mjs';
import { lookups } from '../script.mjs';

const rowsOf = (host, title, large = 1000) =>
  [10, large].map((calls) => ({
    id: `${host}-${calls}`,
    title: `${title}, ${calls.toLocaleString('en-US')} calls`,
    unit: 'µs a call',
    async measure(column, seconds) {
      const { [column]: prepare } = await import(`../hosts/${host}.mjs`);
      const work = await prepare(lookups(1, calls, true));
      return ((await timePerRun(work, seconds).finally(work.close)) * 1000) / calls;
    },
  }));

export const hosts = {
  id: 'hosts',
  columns: ['bare', 'adapted'],
  rows: [
    ...rowsOf('ai-sdk', 'AI SDK `streamText`'),
    ...rowsOf('tanstack', 'TanStack AI `chat`'),
    ...rowsOf('librechat', 'LibreChat', 100),
    ...rowsOf('mcp', 'MCP client, in-memory server'),
    ...rowsOf('bullmq', 'BullMQ, local Redis', 100),
    ...rowsOf('ag-ui', 'AG-UI, against raw events'),
    ...rowsOf('openai', 'OpenAI messages, against `Promise.all`'),
    ...rowsOf('anthropic', 'Anthropic messages, against `Promise.all`'),
  ],
};

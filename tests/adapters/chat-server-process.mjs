// The example's web process or worker, with gates that its test holds: each model call and each
// job tells the test that it has begun, and waits for the answer.

import { on } from 'node:events';
import { model } from '../../examples/chat-server/model.mjs';
import { serve } from '../../examples/chat-server/server.mjs';
import { queue, workerOptions } from '../../examples/chat-server/settings.mjs';
import { buildReport } from '../../examples/chat-server/tools.mjs';

async function pass(kind, detail) {
  const id = crypto.randomUUID();
  const answers = on(process, 'message');
  process.send({ id, kind, detail });
  for await (const [answered] of answers) if (answered === id) return;
}

process.on('disconnect', () => process.exit());

if (process.argv[2] === 'web') {
  const gated = (request) => pass('model', request.messages).then(() => model(request));
  process.send({ kind: 'ready', detail: await serve(gated, 0) });
} else {
  const execute = (args, ctx) =>
    pass('job', ctx.idempotencyKey).then(() => buildReport.execute(args, ctx));
  await queue.work([{ ...buildReport, execute }], workerOptions).waitUntilReady();
  process.send({ kind: 'ready' });
}

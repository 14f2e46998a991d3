import { Executor } from 'toolrun';
import { job } from './job.mjs';

// workerd allows eval only at start-up. Compiling a schema now must not break those that follow.
Executor.create({ tools: [{ name: 'early', execute() {} }] });

export default {
  async fetch(request, env) {
    const user = new URL(request.url).pathname.slice(1);
    return Response.json(await job(user, () => env.BARRIER.fetch('http://barrier/')));
  },
};

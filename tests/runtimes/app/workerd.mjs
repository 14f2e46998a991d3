import { job } from './job.mjs';

export default {
  async fetch(request, env) {
    const user = new URL(request.url).pathname.slice(1);
    return Response.json(await job(user, () => env.BARRIER.fetch('http://barrier/')));
  },
};

// What the web process and the worker share.

import { ToolQueue } from 'toolrun/bullmq';

export const redisUrl = process.env.REDIS_URL;

/** How long a process that has died keeps its hold on a job or a conversation. */
export const leaseMs = Number(process.env.LEASE_MS ?? 5000);

export const workerOptions = { lockDuration: leaseMs, stalledInterval: leaseMs };

export const log = (error) => console.error(error.message);

export const queue = new ToolQueue('tools', { connection: { url: redisUrl }, onError: log });

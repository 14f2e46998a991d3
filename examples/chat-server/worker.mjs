import { queue, workerOptions } from './settings.mjs';
import { buildReport } from './tools.mjs';

queue.work([buildReport], { ...workerOptions, concurrency: 10 });

// A table has `columns` and `rows`. A row's `measure(column, seconds)` gives one cell's figure,
// and loads only what that cell needs. A row may name its own `columns`.

import { chromium } from './chromium.mjs';
import { growth } from './growth.mjs';
import { hosts } from './hosts.mjs';
import { latency } from './latency.mjs';
import { overhead } from './overhead.mjs';
import { size } from './size.mjs';

export const TABLES = [overhead, size, latency, growth, hosts, chromium];

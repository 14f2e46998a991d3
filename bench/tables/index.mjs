// A table has `columns` and `rows`. A row's `measure(column, seconds)` gives one cell's figure,
// and loads only what that cell needs. A row may name its own `columns`.

import { overhead } from './overhead.mjs';

export const TABLES = [overhead];

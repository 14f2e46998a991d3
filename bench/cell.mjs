// Measures one cell and prints its figure. To profile one:
//   node --expose-gc --cpu-prof bench/cell.mjs 10x8 toolrun 5

import { TABLES } from './tables/index.mjs';

const [id, column, seconds = 2] = process.argv.slice(2);
const row = TABLES.flatMap(({ rows }) => rows).find((row) => row.id === id);
if (!row || !column) {
  throw new Error('Usage: cell.mjs ROW COLUMN [SECONDS]. `run.mjs --list` gives the names.');
}
console.log(JSON.stringify(await row.measure(column, Number(seconds))));

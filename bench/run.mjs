// Runs the benchmark, with a process for each cell. docs/performance.md gives the method.

import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { median } from './measure.mjs';
import { figure, markdown } from './report/tables.mjs';
import { range } from './script.mjs';
import { TABLES } from './tables/index.mjs';

const CELL = fileURLToPath(new URL('cell.mjs', import.meta.url));

const { values: flags } = parseArgs({
  options: {
    only: { type: 'string' },
    with: { type: 'string' },
    seconds: { type: 'string', default: '1.5' },
    list: { type: 'boolean' },
  },
});

function measureCell({ id, processes = 1 }, column) {
  const args = ['--expose-gc', CELL, id, column, flags.seconds];
  const stdio = ['ignore', 'pipe', 'inherit'];
  return median(
    range(processes, () => JSON.parse(execFileSync(process.execPath, args, { stdio }))),
  );
}

function measureTable(table) {
  const only = flags.only?.split(',') ?? [table.id];
  const columns = table.columns.filter((name) => flags.with?.split(',').includes(name) ?? true);
  const rows = table.rows
    .filter((row) => only.includes(table.id) || only.includes(row.id))
    .map((row) => {
      const cells = {};
      for (const column of columns.filter((name) => row.columns?.includes(name) ?? true)) {
        cells[column] = measureCell(row, column);
        console.error(`${row.id} ${column}: ${figure(cells[column])} ${row.unit}`);
      }
      return { ...row, cells };
    });
  return { ...table, columns, rows };
}

if (flags.list) {
  for (const { id, columns, rows } of TABLES) {
    console.log(`${id} (${columns.join(', ')})`);
    for (const row of rows) console.log(`  ${row.id.padEnd(20)} ${row.title}`);
  }
} else {
  for (const table of TABLES.map(measureTable)) {
    if (table.rows.length > 0) console.log(`\n${markdown(table)}`);
  }
}

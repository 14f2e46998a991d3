// Runs the benchmark, with a process for each cell. docs/performance.md has the flags and method.

import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { median } from './measure.mjs';
import { writePage } from './report/page.mjs';
import { figure, markdown } from './report/tables.mjs';
import { range } from './script.mjs';
import { TABLES } from './tables/index.mjs';

const CELL = fileURLToPath(new URL('cell.mjs', import.meta.url));
const DEFAULT_TABLES = ['overhead', 'size'];

const { values: flags } = parseArgs({
  options: {
    all: { type: 'boolean' },
    only: { type: 'string' },
    with: { type: 'string' },
    seconds: { type: 'string', default: '2.4' },
    list: { type: 'boolean' },
    write: { type: 'boolean' },
  },
});

function refuse(problem) {
  console.error(problem);
  process.exit(2);
}

/** The names that a flag gives, or undefined without it. */
function namesIn(flag, known) {
  const names = flags[flag]?.split(',');
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) refuse(`--${flag} has no "${unknown}". --list gives the names.`);
  return names;
}

const ids = TABLES.flatMap((table) => [table, ...table.rows]).map(({ id }) => id);
const only = namesIn('only', ids) ?? (flags.all || flags.write ? ids : DEFAULT_TABLES);
const everyColumn = TABLES.flatMap(({ columns }) => columns);
const wanted = namesIn('with', everyColumn) ?? everyColumn;
if (!(flags.seconds >= 0)) refuse('--seconds takes a number.');
if (flags.write && (flags.only || flags.with))
  refuse('--write takes its figures from a whole run.');

function measureCell({ id, processes = 1 }, column) {
  const args = ['--expose-gc', CELL, id, column, flags.seconds];
  const run = () => execFileSync(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  return median(range(processes, () => JSON.parse(run())));
}

function measureRow(row, columns) {
  const cells = {};
  for (const column of columns.filter((name) => row.columns?.includes(name) ?? true)) {
    cells[column] = measureCell(row, column);
    console.error(`${row.id} ${column}: ${figure(cells[column])} ${row.unit}`);
  }
  return { ...row, cells };
}

function measureTable(table) {
  const columns = table.columns.filter((name) => wanted.includes(name));
  const rows = table.rows.filter(({ id }) => only.includes(table.id) || only.includes(id));
  const measured = { ...table, columns, rows: rows.map((row) => measureRow(row, columns)) };
  if (rows.length > 0 && columns.length > 0) console.log(`\n${markdown(measured)}\n`);
  return measured;
}

if (flags.list) {
  for (const { id, columns, rows } of TABLES) {
    console.log(`${id} (${columns.join(', ')})`);
    for (const row of rows) console.log(`  ${row.id.padEnd(20)} ${row.title}`);
  }
} else {
  const tables = TABLES.map(measureTable);
  if (flags.write) writePage(tables);
}

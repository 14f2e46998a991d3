// Measured tables as Markdown, padded so that they also read well in a terminal.

import { PEERS } from '../contenders.mjs';

export const figure = (value) =>
  value?.toLocaleString('en-US', { maximumSignificantDigits: 3 }) ?? '';

export const bestPeer = (cells) =>
  PEERS.filter((peer) => peer in cells).sort((a, b) => cells[a] - cells[b])[0];

/** Half the best peer's cost, or 1.5 times the floor where that is more. */
export function goalOf(cells) {
  const peer = bestPeer(cells);
  return peer && Math.max(cells[peer] / 2, (cells.floor ?? 0) * 1.5);
}

const ratio = (value, base) => (value && base ? `${(value / base).toFixed(2)}×` : '');

function verdict({ cells }) {
  const goal = goalOf(cells);
  if (!goal || !cells.toolrun) return '';
  return cells.toolrun <= goal ? 'yes' : `no, ${ratio(cells.toolrun, goal)}`;
}

const AGAINST_GOAL = { Goal: ({ cells }) => figure(goalOf(cells)), Met: verdict };

/** The columns that are worked out from a row's cells. */
const DERIVED = {
  overhead: AGAINST_GOAL,
  chromium: AGAINST_GOAL,
  growth: { Growth: ({ cells }) => ratio(cells.large, cells.small) },
  hosts: { Ratio: ({ cells }) => ratio(cells.adapted, cells.bare) },
};

export function markdown({ id, columns, rows }) {
  const derived = Object.entries(DERIVED[id] ?? {});
  const header = ['Workload', 'Unit', ...columns, ...derived.map(([name]) => name)];
  const body = rows.map((row) => [
    row.title,
    row.unit,
    ...columns.map((column) => figure(row.cells[column])),
    ...derived.map(([, derive]) => derive(row)),
  ]);
  const widths = header.map((_, i) => Math.max(3, ...[header, ...body].map((l) => l[i].length)));
  const isText = (i) => i < 2;
  const rule = widths.map((width, i) => (isText(i) ? '-' : ':').padStart(width, '-'));
  const pad = (text, i) => (isText(i) ? text.padEnd(widths[i]) : text.padStart(widths[i]));
  return [header, rule, ...body].map((line) => `| ${line.map(pad).join(' | ')} |`).join('\n');
}

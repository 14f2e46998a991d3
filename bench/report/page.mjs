// Puts one run's figures into docs/performance.md, each between its pair of markers.

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem, type } from 'node:os';
import { chart } from './chart.mjs';
import { markdown } from './tables.mjs';

const PACKAGES = [
  '@earendil-works/pi-agent-core',
  'ai',
  '@tanstack/ai',
  '@langchain/langgraph',
  '@librechat/agents',
  '@modelcontextprotocol/sdk',
  'bullmq',
];

const inProject = (path) => new URL(`../../${path}`, import.meta.url);
const versionIn = (folder) => JSON.parse(readFileSync(inProject(`${folder}/package.json`))).version;

function setting() {
  const machine = `${cpus()[0].model}, ${availableParallelism()} cores`;
  const browser = String(execFileSync('chromium', ['--version'])).match(/Chromium [\d.]+/)[0];
  const versions = PACKAGES.map((name) => `\`${name}\` ${versionIn(`node_modules/${name}`)}`);
  return [
    `- Machine: ${machine}, ${Math.round(totalmem() / 2 ** 30)} GB, ${type()} ${process.arch}`,
    `- Runtimes: Node ${process.versions.node}, ${browser}`,
    `- Packages: toolrun ${versionIn('.')}, ${versions.join(', ')}`,
  ].join('\n');
}

/** The page with `content` in place of what its markers of this name enclose. */
export function fill(page, name, content) {
  const section = new RegExp(`(<!-- ${name}:begin -->).*?(<!-- ${name}:end -->)`, 's');
  if (!section.test(page)) throw new Error(`The page has no markers for "${name}"`);
  return page.replace(section, (_all, begin, end) => `${begin}\n\n${content}\n\n${end}`);
}

export function writePage(tables) {
  const file = inProject('docs/performance.md');
  let page = fill(readFileSync(file, 'utf8'), 'setting', setting());
  for (const table of tables) page = fill(page, table.id, markdown(table));
  writeFileSync(file, page);
  writeFileSync(inProject('docs/performance.svg'), chart(tables[0]));
}

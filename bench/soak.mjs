// Fails if memory grows over a million calls, or if a call costs more in a larger workload.
// To find a leak, name the scenarios to run: `npm run soak -- abortedAgent leftStream`.

import * as features from './features.mjs';
import { timePerRun } from './measure.mjs';
import { collectGarbage, watchMemory } from './memory.mjs';
import { range } from './script.mjs';

const CALLS = 1_000_000;
const READINGS = 10;
const WARM_UP_READINGS = 2;
/** How many of each scenario run at once. */
const WIDTH = 200;
/** Bytes. Each is less than one for each call, so no leak by the call fits in it. */
const SLACK = { heap: 512 * 1024, wasm: 256 * 1024 };
/** Ten times the work may cost this much more for each call. Quadratic growth would give ten. */
const NOISE = 1.5;
const ATTEMPTS = 3;

const readMemory = watchMemory();
// Loaded once the watch has begun, since it starts the engine.
const scenarios = await import('./soak/scenarios.mjs');
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(scenarios);

const kilobytes = (bytes) => `${Math.round(bytes / 1024)} KB`;

function report(passed, line) {
  console.log(`${passed ? 'ok    ' : 'FAILED'} ${line}`);
  if (!passed) process.exitCode = 1;
}

async function wave() {
  const counts = await Promise.all(chosen.flatMap((name) => range(WIDTH, scenarios[name])));
  // Wasm memory never shrinks, so its peak must not depend on when the collector happens to run.
  await collectGarbage();
  return counts.reduce((sum, count) => sum + count);
}

async function checkMemory() {
  const readings = [];
  for (let calls = 0; readings.length < READINGS; ) {
    while (calls < (CALLS * (readings.length + 1)) / READINGS) calls += await wave();
    const { heap, wasm } = await readMemory();
    if (wasm === 0) throw new Error('No wasm memory was seen');
    readings.push({ heap, wasm });
    console.log(`       ${calls} calls: heap ${kilobytes(heap)}, wasm ${kilobytes(wasm)}`);
  }
  for (const [kind, slack] of Object.entries(SLACK)) {
    const grown = readings.at(-1)[kind] - readings[WARM_UP_READINGS - 1][kind];
    report(grown <= slack, `${kind} memory changed by ${kilobytes(grown)} after warm-up`);
  }
}

async function checkScaling(title, workload, size) {
  const cost = async (size) => ((await timePerRun(workload(size), 1)) * 1000) / size;
  // Noise only ever adds time, so each size keeps its best.
  let small = Infinity;
  let large = Infinity;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    small = Math.min(small, await cost(size / 10));
    large = Math.min(large, await cost(size));
  }
  const costs = `${large.toFixed(1)} µs each, against ${small.toFixed(1)} for a tenth as many`;
  report(large <= small * NOISE, `${size} ${title}: ${costs}`);
}

await checkMemory();
await checkScaling('calls in a batch', features.batch, 10_000);
await checkScaling('background calls', features.background, 10_000);
// A model that reads the history pays for a copy of the list each turn. That is left out here, and
// shows in the benchmark's `turns` row.
await checkScaling('turns, with the history unread', features.turnsUnread, 2000);

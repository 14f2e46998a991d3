// The cost of the loop itself, beside the peers and the floor.

import { load, PEERS } from '../contenders.mjs';
import { eventLoopTurn, timePerRun } from '../measure.mjs';
import { watchMemory } from '../memory.mjs';
import {
  callOf,
  checkRun,
  found,
  LOOKUP,
  lookupCall,
  lookups,
  objectOf,
  range,
  scriptOf,
  toolOf,
} from '../script.mjs';

const ROW = objectOf({
  id: { type: 'integer' },
  name: { type: 'string' },
  ok: { type: 'boolean' },
});
const manyRows = () => range(22_000, (id) => ({ id, name: `customer ${id}`, ok: id % 2 === 0 }));

async function time(script, name, seconds) {
  const { prepare, read } = await load(name);
  const check = (outcome) => checkRun(script, read(outcome));
  return timePerRun({ run: prepare(script), check }, seconds);
}

function perCall(turns, width, title) {
  return [false, true].map((streamed) => ({
    id: `${turns}x${width}${streamed ? '-streamed' : ''}`,
    title: `${title}, ${streamed ? 'streamed' : 'whole'}`,
    unit: 'µs a call',
    measure: async (name, seconds) =>
      ((await time(lookups(turns, width, streamed), name, seconds)) * 1000) / (turns * width),
  }));
}

function perRun(id, title, makeScript) {
  return { id, title, unit: 'ms', measure: (name, seconds) => time(makeScript(), name, seconds) };
}

function largeArguments(schema, data, deltaLength) {
  const save = toolOf('save', objectOf({ data: schema }), async (args) => ({
    saved: args.data.length,
  }));
  const call = callOf('call_0', 'save', { data }, { saved: data.length }, deltaLength);
  return scriptOf([save], [[call]], deltaLength !== undefined);
}

function largeResult() {
  const rows = manyRows();
  const list = toolOf('list', objectOf({ table: { type: 'string' } }), async () => rows);
  return scriptOf([list], [[callOf('call_0', 'list', { table: 'customers' }, rows)]]);
}

const prose = (length) => ''.padEnd(length, 'A line of a file that the model is writing out.\n');

async function coldStart(name) {
  const script = lookups(1, 1);
  const began = performance.now();
  const { prepare, read } = await load(name);
  const outcome = await prepare(script)();
  const spent = performance.now() - began;
  checkRun(script, read(outcome));
  return spent;
}

/** The megabytes that agents hold while each is waiting on a tool. */
async function waitingAgents(name) {
  const readMemory = watchMemory();
  const releases = [];
  const wait = (args) => new Promise((resolve) => releases.push(() => resolve(found(args))));
  const script = scriptOf([toolOf('lookup', LOOKUP, wait)], [[lookupCall(0)]]);
  const { prepare, read } = await load(name);
  const run = prepare(script);

  async function memoryWith(agents) {
    const runs = range(agents, () => run());
    while (releases.length < agents) await eventLoopTurn();
    const { heap, wasm } = await readMemory();
    for (const release of releases.splice(0)) release();
    for (const outcome of await Promise.all(runs)) checkRun(script, read(outcome));
    return heap + wasm;
  }

  await memoryWith(10);
  const before = await memoryWith(0);
  return ((await memoryWith(1000)) - before) / 1e6;
}

export const overhead = {
  id: 'overhead',
  columns: ['toolrun', 'floor', ...PEERS],
  rows: [
    ...perCall(1, 1, '1 turn × 1 call'),
    ...perCall(10, 8, '10 turns × 8 calls'),
    ...perCall(1, 1000, '1 turn × 1,000 calls'),
    ...perCall(200, 1, '200 turns × 1 call'),
    perRun('args-string', '1 MB of arguments, one string', () =>
      largeArguments({ type: 'string' }, prose(1e6)),
    ),
    perRun('args-rows', '1 MB of arguments, 22,000 rows', () =>
      largeArguments({ type: 'array', items: ROW }, manyRows()),
    ),
    perRun('result-rows', '1 MB result, 22,000 rows', largeResult),
    perRun('deltas', '100 KB of arguments in 8-byte deltas', () =>
      largeArguments({ type: 'string' }, prose(1e5), 8),
    ),
    {
      id: 'cold',
      title: 'Import and first run',
      unit: 'ms',
      columns: ['toolrun', ...PEERS],
      processes: 5,
      measure: coldStart,
    },
    { id: 'waiting', title: '1,000 waiting agents', unit: 'MB', measure: waitingAgents },
  ],
};

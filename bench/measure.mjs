// Warm-up, samples and the median.

/** Few and long, since the median of short samples would leave out full garbage collections. */
const SAMPLES = 3;
const MS_BETWEEN_TURNS = 25;

export const eventLoopTurn = () => new Promise((resolve) => setImmediate(resolve));

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * The median milliseconds of `work.run`, after a warm-up as long as the measurement: `seconds` in
 * all. `work.check` gets what each run gave, off the clock.
 */
export async function timePerRun(work, seconds) {
  const half = seconds * 500;
  await sample(work, half);
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await sample(work, half / SAMPLES));
  return median(samples);
}

/** The mean of the runs that fit in this time, or of one. */
async function sample({ run, check }, ms) {
  const end = performance.now() + ms;
  let spent = 0;
  let runs = 0;
  do {
    const nextTurn = performance.now() + MS_BETWEEN_TURNS;
    do {
      const began = performance.now();
      const outcome = await run();
      spent += performance.now() - began;
      runs++;
      check(outcome);
    } while (performance.now() < nextTurn);
    // Timed, so that work put off until later, such as finalizers, is paid for.
    const began = performance.now();
    await eventLoopTurn();
    spent += performance.now() - began;
  } while (performance.now() < end);
  return spent / runs;
}

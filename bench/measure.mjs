// Warm-up, samples and the median.

const SAMPLE_MS = 25;
const FEWEST_SAMPLES = 3;

export const eventLoopTurn = () => new Promise((resolve) => setImmediate(resolve));

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * The median milliseconds of `run`, after a warm-up as long as the measurement: `seconds` in all.
 * `check` gets what each run gave, off the clock.
 */
export async function timePerRun({ run, check }, seconds) {
  const sampleFor = async (fewest) => {
    const samples = [];
    const end = performance.now() + seconds * 500;
    while (samples.length < fewest || performance.now() < end) {
      samples.push(await sample(run, check));
    }
    return samples;
  };
  await sampleFor(1);
  return median(await sampleFor(FEWEST_SAMPLES));
}

async function sample(run, check) {
  let spent = 0;
  let runs = 0;
  for (; spent < SAMPLE_MS; runs++) {
    const began = performance.now();
    const outcome = await run();
    spent += performance.now() - began;
    check(outcome);
  }
  // Timed, so that work put off until later, such as finalizers, is paid for.
  const began = performance.now();
  await eventLoopTurn();
  return (spent + performance.now() - began) / runs;
}

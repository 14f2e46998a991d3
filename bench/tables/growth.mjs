// What the first table leaves out, small and large, so that a cost that outgrows its work shows.

import { timePerRun } from '../measure.mjs';

function row(id, title, [small, large] = [10, 1000], each = 'call') {
  return {
    id,
    title: `${title} (${small} / ${large.toLocaleString('en-US')} ${each}s)`,
    unit: `µs a ${each}`,
    async measure(column, seconds) {
      const size = { small, large }[column];
      const features = await import('../features.mjs');
      return ((await timePerRun(features[id](size), seconds)) * 1000) / size;
    },
  };
}

export const growth = {
  id: 'growth',
  columns: ['small', 'large'],
  rows: [
    row('batch', 'An agent with no options'),
    row('executor', '`Executor` alone'),
    row('stream', '`agent.stream`'),
    row('onResult', '`onResult`'),
    row('hooks', 'Before- and after-hooks'),
    row('approval', '`onApproval`'),
    row('signal', "A caller's signal, and tools that read theirs"),
    row('zod', 'A zod schema'),
    row('locks', 'One lock for all'),
    row('concurrency', '`concurrency: 4`'),
    row('background', 'Background calls, until delivered'),
    row('repair', 'Repair of a fence and a comma'),
    row('repairLarge', 'Repair of one large call', [10, 1000], 'kilobyte'),
    row('registered', 'Many tools and one call', [50, 500], 'tool'),
    row('turns', 'A long history', [10, 1000], 'turn'),
    row('checkpoints', 'A long history with `onCheckpoint`', [10, 1000], 'turn'),
    row('languageModel', 'A long history with an AI SDK model', [10, 1000], 'turn'),
  ],
};

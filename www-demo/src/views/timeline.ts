import type { Playback } from '../playback/playback';
import type { Lane } from '../playback/recording';
import { element, find, seconds, setText } from './dom';
import { callShapes, modelShapes, shape, stateOf } from './track';

/** The axis while a scenario plays, until it outgrows it. */
const OPENING_SPAN_MS = 5000;
const TICKS_MS = [1000, 2000, 5000, 10_000, 30_000, 60_000];
const MOST_TICKS = 8;

/** One lane for the model and one for each call, over an axis of time. */
export class Timeline {
  readonly #playback: Playback;
  readonly #chart = find('#chart');
  readonly #comparison = find('#comparison');
  readonly #grid = element('div', { className: 'grid', ariaHidden: 'true' });
  readonly #modelTrack = track();
  readonly #calls = element('div', { className: 'calls' });
  readonly #baseline = element(
    'div',
    { className: 'baseline' },
    element('h3', {}, 'The same tools under ', element('code', {}, 'Promise.all')),
  );
  readonly #rows = new Map<Lane, (now: number) => void>();

  constructor(playback: Playback, modelName: string) {
    this.#playback = playback;
    const columns = ['emitted', 'delivered'].map((name) => element('span', {}, name));
    const model = label('model', element('span', { className: 'state' }, modelName));
    this.#chart.replaceChildren(
      this.#grid,
      element('div', { className: 'columns', ariaHidden: 'true' }, ...columns),
      element('div', { className: 'lane' }, model, this.#modelTrack),
      this.#calls,
      this.#baseline,
    );
  }

  draw(): void {
    const { clock, turns, lanes } = this.#playback.recording;
    const finished = this.#playback.phase === 'finished';
    const now = finished ? clock.latest : clock.now;
    const span = Math.max(now * 1.02, finished ? 1000 : OPENING_SPAN_MS);
    this.#chart.style.setProperty('--span', String(span));
    this.#grid.replaceChildren(
      ...ticks(span),
      ...turns.slice(1).map(({ started }) => shape('handover', started)),
      ...clock.cuts.map((at) => shape('cut', at, at, 'wait left out')),
      ...(finished ? [] : [shape('playhead', now)]),
    );
    this.#modelTrack.replaceChildren(...modelShapes(turns, now));
    for (const lane of lanes) (this.#rows.get(lane) ?? this.#addRow(lane))(now);
    this.#baseline.hidden = !lanes.some(({ baseline }) => baseline);
    this.#compare(lanes);
  }

  /** Adds a lane's row, and gives the function that brings it up to date. */
  #addRow(lane: Lane): (now: number) => void {
    const state = element('span', { className: 'state' });
    const shapes = track();
    const emitted = element('span', { className: 'moment' });
    const delivered = element('span', { className: 'moment' });
    const cancel = element('button', { ariaLabel: `Cancel ${lane.name}` }, 'Cancel');
    const moments = element('div', { className: 'moments' }, emitted, delivered, cancel);
    const row = element(
      'div',
      { className: 'lane', role: 'group', ariaLabel: lane.name, tabIndex: -1 },
      label(lane.name, state),
      shapes,
      moments,
    );
    emitted.dataset.name = 'emitted';
    delivered.dataset.name = 'delivered';
    cancel.onclick = () => this.#playback.cancel(lane.id);
    (lane.baseline ? this.#baseline : this.#calls).append(row);

    const update = (now: number): void => {
      row.dataset.state = stateOf(lane);
      setText(state, row.dataset.state);
      setText(emitted, lane.emitted === undefined ? '' : seconds(lane.emitted));
      setText(delivered, lane.delivery ? seconds(lane.delivery.started) : '');
      shapes.replaceChildren(...callShapes(lane, now));
      const cancellable = row.dataset.state === 'background';
      if (!cancellable && document.activeElement === cancel) row.focus();
      cancel.hidden = !cancellable;
    };
    this.#rows.set(lane, update);
    return update;
  }

  #compare(lanes: readonly Lane[]): void {
    const ours = timeToFirstResult(lanes.filter(({ baseline }) => !baseline));
    const plain = timeToFirstResult(lanes.filter(({ baseline }) => baseline));
    this.#comparison.hidden = !Number.isFinite(ours + plain);
    if (this.#comparison.hidden) return;
    const times = `${seconds(ours)} with toolrun, ${seconds(plain)} with Promise.all`;
    setText(this.#comparison, `First result, as measured just now: ${times}.`);
  }
}

/** Infinite until a call has succeeded. */
function timeToFirstResult(lanes: readonly Lane[]): number {
  const done = lanes.filter(({ status }) => status === 'success');
  return Math.min(...done.map(({ started = 0, emitted = 0 }) => emitted - started));
}

function ticks(span: number): HTMLElement[] {
  const step = TICKS_MS.find((ms) => span / ms <= MOST_TICKS) ?? span / 2;
  // A tick at the very end would have no room for its label.
  return Array.from({ length: Math.ceil((span * 0.94) / step) }, (_, index) => {
    const at = index * step;
    return shape('tick', at, at, `${Math.round(at / 1000)} s`);
  });
}

function track(): HTMLElement {
  return element('div', { className: 'track', ariaHidden: 'true' });
}

function label(name: string, state: HTMLElement): HTMLElement {
  return element('div', { className: 'label' }, element('code', { title: name }, name), state);
}

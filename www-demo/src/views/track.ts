// The bars and marks of one lane. Each carries its moments, and the style sheet places it.

import type { Lane, Turn } from '../playback/recording';
import { element } from './dom';

/** A shape at a moment, or from one moment to another. */
export function shape(className: string, from: number, to = from, label = ''): HTMLElement {
  const node = element('i', { className }, label);
  node.style.setProperty('--from', String(from));
  node.style.setProperty('--to', String(to));
  return node;
}

export function modelShapes(turns: readonly Turn[], now: number): HTMLElement[] {
  return turns.map(({ started, ended, failed }, index) =>
    shape(failed ? 'bar model failed' : 'bar model', started, ended ?? now, String(index + 1)),
  );
}

export function callShapes(lane: Lane, now: number): HTMLElement[] {
  const { called, started, detached, ended, emitted, status, delivery, placeholderDelivery } = lane;
  const shapes: HTMLElement[] = [];
  const span = (className: string, from: number | undefined, to = now): void => {
    // An instant between two events is not a phase worth drawing.
    if (from !== undefined && to - from >= 20) shapes.push(shape(className, from, to));
  };
  const mark = (className: string, at: number | undefined): void => {
    if (at !== undefined) shapes.push(shape(`mark ${className}`, at));
  };

  span('bar waiting', called, started ?? ended);
  span('bar running', started, detached ?? ended);
  span('bar background', detached, ended);
  if (emitted !== undefined || !status) span('bar waiting', ended, emitted);
  if (!lane.baseline && status && status !== 'dropped')
    span('queue', emitted ?? ended, delivery?.started);
  mark('delivered placeholder', placeholderDelivery?.started);
  mark('delivered', delivery?.started);
  mark(status === 'success' ? 'emitted' : 'emitted failed', emitted);
  return shapes;
}

/** One word for how a call ended, or for what it is doing. */
export function stateOf({ status, started, detached, ended }: Lane): string {
  if (status) return status;
  if (started === undefined || ended !== undefined) return 'waiting';
  return detached === undefined ? 'running' : 'background';
}

import type { Settings } from '../playback/playback';
import type { Scenario } from '../scenarios/scenario';
import { element, find } from './dom';

const ASYNC_TOOLS = { autoContinue: true, batchWindowMs: 500, asyncTimeout: 10_000 };

/** Shows a scenario's controls, and gives the settings, which they keep up to date. */
export function showControls(scenario: Scenario, onChange: () => void): Settings {
  const asyncTools = { ...ASYNC_TOOLS, ...scenario.asyncTools };
  const durations = Object.fromEntries(scenario.calls.map(({ name, ms }) => [name, ms]));

  const toggle = element('input', { type: 'checkbox', checked: asyncTools.autoContinue });
  toggle.oninput = () => (asyncTools.autoContinue = toggle.checked);

  const controls = find('#controls');
  controls.replaceChildren(
    group('Background calls', [
      element('label', {}, element('code', {}, 'autoContinue'), toggle),
      slider(asyncTools, 'batchWindowMs', 0, 4000),
      slider(asyncTools, 'asyncTimeout', 500, 10_000),
    ]),
    group(
      'How long each tool takes',
      scenario.calls.map(({ name }) => slider(durations, name, 100, 8000)),
    ),
  );
  controls.onchange = onChange;
  return { asyncTools, durations };
}

function group(title: string, controls: HTMLElement[]): HTMLElement {
  return element('fieldset', {}, element('legend', {}, title), ...controls);
}

/** A slider for `values[name]`, in milliseconds. */
function slider<Name extends string>(
  values: Record<NoInfer<Name>, number>,
  name: Name,
  min: number,
  max: number,
): HTMLElement {
  const range = { min: String(min), max: String(max), step: '100', value: String(values[name]) };
  const input = element('input', { type: 'range', ...range });
  const reading = element('span', { ariaHidden: 'true' });
  const read = (): void => {
    values[name] = input.valueAsNumber;
    reading.textContent = input.ariaValueText = `${input.value} ms`;
  };
  input.oninput = read;
  read();
  return element('label', {}, element('code', {}, name), input, reading);
}

// Runs a scenario, and audits every slot that its bridges hand to Rust.

import { Link } from '../../pkg-template/link/link.js';
import { engineSettings } from '../../pkg-template/setup/options.js';
import { setCore } from './engine.js';
import * as scenarios from './scenarios.js';

/** The slots in use, by bridge. */
const held = new Map();
const faults = [];
const SCENARIOS = { ...scenarios };

const { hold, release } = Link.prototype;
Object.assign(Link.prototype, {
  hold(value) {
    const slot = hold.call(this, value);
    if (slot) held.set(this, (held.get(this) ?? new Set()).add(slot));
    return slot;
  },
  release(slot) {
    if (!held.get(this)?.delete(slot)) faults.push(`slot ${slot} was released twice`);
    release.call(this, slot);
  },
});

export const defaults = () => engineSettings({});

/** `sample` is any conversation: wasm-bindgen-test gives no other way to reach its class. */
export async function play(name, sample) {
  setCore(sample.constructor);
  sample.free();
  const seen = await SCENARIOS[name]();
  await scenarios.nextTask();
  for (const [bridge, slots] of held) {
    const values = [...slots].map((slot) => bridge.get(slot));
    // An agent keeps one thing: its last response, for `idle()` to give.
    const response = values.findIndex((value) => value.output_text !== undefined);
    if (response >= 0) values.splice(response, 1);
    faults.push(...values.map((value) => `still held: ${value.constructor?.name}`));
    // As the garbage collector would, some time later.
    bridge.core.free();
  }
  held.clear();
  return JSON.stringify({ seen, faults: faults.splice(0) });
}

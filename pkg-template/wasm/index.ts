// The engine, instantiated on first use.

import { initSync } from '../generated/toolrun.js';
import { compile } from './module.js';

export { Conversation as Core, Flag, Request, Tag } from '../generated/toolrun.js';

let loaded = false;

export function load(): void {
  if (!loaded) initSync({ module: compile() });
  loaded = true;
}

// Stands in for pkg-template/wasm/index.ts, so that the real face drives the test's own instance.

export * from '../../pkg-template/generated/toolrun.js';

export let Core;
export const load = () => {};

export function setCore(Conversation) {
  Core = Conversation;
}

// Memory in use, wasm's included. Needs `--expose-gc`.

import { eventLoopTurn } from './measure.mjs';

/** Starts watching, and gives the function that reads. Call it before any wasm is instantiated. */
export function watchMemory() {
  const memories = [];
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Instance, args) {
      const instance = new Instance(...args);
      const exported = Object.values(instance.exports);
      memories.push(...exported.filter((value) => value instanceof WebAssembly.Memory));
      return instance;
    },
  });
  return async () => {
    await collectGarbage();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    const wasm = memories.reduce((bytes, { buffer }) => bytes + buffer.byteLength, 0);
    return { heap: heapUsed + arrayBuffers, wasm };
  };
}

/** Finalizers run after a collection, and what they release goes in the next. */
export async function collectGarbage() {
  for (let pass = 0; pass < 3; pass++) {
    globalThis.gc();
    await eventLoopTurn();
  }
}

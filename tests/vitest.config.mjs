import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.{mjs,ts}'],
    // The tests run the built package as Node does, not as Vite would transform it.
    server: { deps: { external: [/\/dist\//] } },
    execArgv: ['--expose-gc'],
    testTimeout: 60_000,
    hookTimeout: 300_000,
  },
});

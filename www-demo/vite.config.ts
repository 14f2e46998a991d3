import { defineConfig } from 'vite';

export default defineConfig({
  // Relative paths, so that the built files can be hosted under any folder.
  base: './',
  preview: { host: '127.0.0.1' },
  // The engine's wasm is inside the main chunk.
  build: { chunkSizeWarningLimit: 800 },
});

new Worker(new URL('./print.mjs', import.meta.url), { type: 'module' });

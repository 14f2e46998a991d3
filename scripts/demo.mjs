// Builds the package and the demo, then serves the demo on loopback.
// With the argument "build", it stops at the static files.

import { fail, needNode24, needPackages, run, say } from './toolchain.mjs';

const [mode, ...extra] = process.argv.slice(2);
if (extra.length > 0 || (mode !== undefined && mode !== 'build'))
  fail('use "npm run demo" to serve the demo, or "npm run demo -- build" for its static files.');

needNode24();
needPackages();
run('node', ['scripts/build.mjs']);
say('building the demo into www-demo/dist');
run('tsc', ['--project', 'www-demo']);
run('vite', ['build', 'www-demo', '--logLevel', 'warn']);
if (mode !== 'build') run('vite', ['preview', 'www-demo']);

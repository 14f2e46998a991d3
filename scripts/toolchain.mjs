// Finds or installs what the build needs. Tools are cached outside the checkout, since npm builds
// a git dependency twice, each time in a fresh clone.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const TARGET = 'wasm32-unknown-unknown';
const CONDA_RUST = '1.96';
const HOW_TO_INSTALL = {
  chromium: '"apt install chromium" or "brew install chromium"',
  chromedriver: '"apt install chromium-driver" or "brew install chromedriver"',
  'redis-server': '"apt install redis-server" or "brew install redis"',
};

export const root = fileURLToPath(new URL('..', import.meta.url));
export const cache = process.env.TOOLRUN_CACHE ?? join(homedir(), '.cache', 'toolrun');

export function say(step) {
  console.error(`toolrun: ${step}`);
}

export function fail(message) {
  say(message);
  process.exit(1);
}

/** Runs a command in the checkout, and stops the script if it fails. */
export function run(command, args, options) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options });
  if (status !== 0)
    fail(`"${[command, ...args].join(' ')}" failed${error ? `: ${error.message}` : '.'}`);
}

/** What a command prints, or undefined if it is missing or fails. */
export function output(command, ...args) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: 'utf8' });
  return status === 0 ? stdout.trim() : undefined;
}

/** The full path of a program that the tests need and cannot install. */
export function needProgram(name) {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  return (
    paths.find(existsSync) ??
    fail(`${name} is not on the PATH. Install it with ${HOW_TO_INSTALL[name]}, and try again.`)
  );
}

function addToPath(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}

/** Puts conda-forge packages on the PATH, installing them if need be. False without micromamba. */
export function fromConda(name, program, packages) {
  const prefix = join(cache, name);
  if (!existsSync(join(prefix, 'bin', program))) {
    if (!output('micromamba', '--version')) return false;
    say(`installing ${packages.join(', ')} from conda-forge into ${prefix}`);
    run('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', ...packages]);
  }
  addToPath(join(prefix, 'bin'));
  return true;
}

function fromCargo(crate, version) {
  const prefix = join(cache, `${crate}-${version}`);
  if (!existsSync(join(prefix, 'bin'))) {
    say(`building ${crate} ${version} into ${prefix} (a few minutes, once)`);
    run('cargo', ['install', crate, '--quiet', '--locked', '--version', version, '--root', prefix]);
  }
  addToPath(join(prefix, 'bin'));
}

/** Rust with the wasm target, and the wasm-bindgen that matches Cargo.lock. */
export function needRust() {
  const libraries = output('rustc', '--print', 'target-libdir', '--target', TARGET);
  const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`, 'wasm-pack'];
  if (
    !(libraries && existsSync(libraries)) &&
    !fromConda(`rust-${CONDA_RUST}`, 'cargo', packages)
  ) {
    if (!output('rustup', '--version')) {
      fail('Rust is missing. Install rustup (https://rustup.rs) or micromamba, and try again.');
    }
    say(`adding the ${TARGET} target with rustup`);
    run('rustup', ['target', 'add', TARGET]);
  }
  const lock = readFileSync(join(root, 'Cargo.lock'), 'utf8');
  const [, version] = lock.match(/name = "wasm-bindgen"\r?\nversion = "(.+)"/);
  if (output('wasm-bindgen', '--version')?.split(' ')[1] !== version)
    fromCargo('wasm-bindgen-cli', version);
}

export function needWasmPack() {
  if (!output('wasm-pack', '--version')) fromCargo('wasm-pack', '0.14.0');
}

/** The package runs on Node 20, but the tests' tools and hosts need 24. */
export function needNode24() {
  if (Number.parseInt(output('node', '-p', 'process.versions.node'), 10) >= 24) return;
  if (!fromConda('node-24', 'node', ['nodejs=24'])) {
    fail('This needs Node 24 or later. Install it (https://nodejs.org), and try again.');
  }
}

/** The development dependencies, on the PATH. */
export function needPackages() {
  if (!existsSync(join(root, 'node_modules', 'esbuild'))) {
    say('installing the npm packages');
    run('npm', ['ci', '--ignore-scripts', '--include=dev', '--loglevel=error']);
  }
  addToPath(join(root, 'node_modules', '.bin'));
}

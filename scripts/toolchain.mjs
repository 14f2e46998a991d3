// Finds or installs what the build needs. Tools are cached outside the checkout, since npm builds
// a git dependency twice, each time in a fresh clone.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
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
  const { status, stdout } = spawnSync(command, args, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return status === 0 ? stdout.trim() : undefined;
}

/** Every program of this name on the PATH. */
function onPath(name) {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  return paths.filter(existsSync);
}

/** The full path of a program that the tests need and cannot install. */
export function needProgram(name) {
  return (
    onPath(name)[0] ??
    fail(`${name} is not on the PATH. Install it with ${HOW_TO_INSTALL[name]}, and try again.`)
  );
}

function addToPath(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}

/** The path of a program from conda-forge, installed if need be. Undefined without micromamba. */
function fromConda(name, program, packages) {
  const prefix = join(cache, name);
  const path = join(prefix, 'bin', program);
  if (!existsSync(path)) {
    if (!output('micromamba', '--version')) return undefined;
    say(`installing ${packages.join(', ')} from conda-forge into ${prefix}`);
    run('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', ...packages]);
  }
  return path;
}

function fromCargo(crate, version) {
  const prefix = join(cache, `${crate}-${version}`);
  if (!existsSync(join(prefix, 'bin'))) {
    say(`building ${crate} ${version} into ${prefix} (a few minutes, once)`);
    run('cargo', ['install', crate, '--quiet', '--locked', '--version', version, '--root', prefix]);
  }
  addToPath(join(prefix, 'bin'));
}

function addWasmTarget() {
  const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`, 'wasm-pack'];
  const cargo = fromConda(`rust-${CONDA_RUST}`, 'cargo', packages);
  if (cargo) return addToPath(dirname(cargo));
  if (!output('rustup', '--version'))
    fail('Rust is missing. Install rustup (https://rustup.rs) or micromamba, and try again.');
  say(`adding the ${TARGET} target with rustup`);
  run('rustup', ['target', 'add', TARGET]);
}

/** Rust with the wasm target, and the wasm-bindgen that matches Cargo.lock. */
export function needRust() {
  const libraries = output('rustc', '--print', 'target-libdir', '--target', TARGET);
  if (!(libraries && existsSync(libraries))) addWasmTarget();
  const lock = readFileSync(join(root, 'Cargo.lock'), 'utf8');
  const [, version] = lock.match(/name = "wasm-bindgen"\r?\nversion = "(.+)"/);
  if (output('wasm-bindgen', '--version')?.split(' ')[1] !== version)
    fromCargo('wasm-bindgen-cli', version);
}

export function needWasmPack() {
  if (!output('wasm-pack', '--version')) fromCargo('wasm-pack', '0.14.0');
}

/** The path of a Node of this major version. */
export function findNode(major) {
  return (
    onPath('node').find((node) => output(node, '--version')?.startsWith(`v${major}.`)) ??
    fromConda(`node-${major}`, 'node', [`nodejs=${major}`]) ??
    fail(`This needs Node ${major}. Put one anywhere on the PATH, or install micromamba.`)
  );
}

/** The package runs on Node 20, but the tests' tools and hosts need 24. */
export function needNode24() {
  if (Number.parseInt(output('node', '-p', 'process.versions.node'), 10) < 24)
    addToPath(dirname(findNode(24)));
}

/** The development dependencies, on the PATH. */
export function needPackages() {
  if (!existsSync(join(root, 'node_modules', 'esbuild'))) {
    say('installing the npm packages');
    run('npm', ['ci', '--ignore-scripts', '--include=dev', '--loglevel=error']);
  }
  addToPath(join(root, 'node_modules', '.bin'));
}

/** Bun is the one package that does not work until its install script has run. */
export function needBun() {
  if (!output('bun', '--version')) run('npm', ['rebuild', 'bun', '--loglevel=error']);
}

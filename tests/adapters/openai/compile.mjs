import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const tsc = fileURLToPath(new URL('../../../node_modules/.bin/tsc', import.meta.url));
const FLAGS = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node';

/** What `tsc --strict` has to say of a file: nothing, if it compiles. */
export function complaints(file) {
  const args = [...FLAGS.split(' '), fileURLToPath(file)];
  const { status, stdout, stderr } = spawnSync(tsc, args, { encoding: 'utf8' });
  return status === 0 ? '' : `Exit ${status}\n${stdout}${stderr}`;
}

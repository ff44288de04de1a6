// npm runs this when it packs the package, when it installs it from git, and after each install in a checkout.
// Only the first two need a build.
import { spawnSync } from 'node:child_process';
import { realpathSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const { npm_command: command, npm_config_local_prefix: project, ALREADY_BUILT } = process.env;
// An install from git first installs the clone's own dependencies, which counts as a checkout, and then comes back.
const installsCheckout = !['pack', 'publish'].includes(command) && project && realpathSync(project) === root;

if (!installsCheckout && !ALREADY_BUILT) {
  // The compiler leaves the output of deleted sources behind.
  rmSync(new URL('../build', import.meta.url), { recursive: true, force: true });
  // Callers of `npm pack` read the tarball's name from standard output.
  const { status } = spawnSync('projen pre-compile && projen compile', { cwd: root, shell: true, stdio: [0, 2, 2] });
  process.exitCode = status ?? 1;
}

// Packs the library once, for all the tests. jest passes the environment on to them.
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT, succeed } from './programs';

export default async function setup(): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cdk8s-prometheus-package-')));
  const name = await succeed(ROOT, ['npm', 'pack', '--pack-destination', folder]);
  process.env.PACKAGE_TEST_FOLDER = folder;
  process.env.PACKAGE_TEST_TARBALL = join(folder, name.trim());
}

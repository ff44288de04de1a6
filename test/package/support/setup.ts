// Packs the library once, for all the tests. jest passes the environment on to them.
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pack } from './programs';

export default async function setup(): Promise<void> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cdk8s-prometheus-package-')));
  process.env.PACKAGE_TEST_FOLDER = folder;
  process.env.PACKAGE_TEST_TARBALL = await pack('.', folder);
}

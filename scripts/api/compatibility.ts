// Compares the public API with that of the last release. With `--release`, makes the present API that baseline.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { readAssembly, ROOT } from './assembly';

const BASELINE = join(ROOT, 'test/contract/released-api.json.gz');
const PROSE = ['docs', 'locationInModule', 'readme', 'symbolId'];

function compare(): number {
  // Under the checkout, where the baseline's dependencies resolve.
  const released = join(ROOT, '.cache/released-api');
  mkdirSync(released, { recursive: true });
  copyFileSync(join(ROOT, 'package.json'), join(released, 'package.json'));
  writeFileSync(join(released, '.jsii'), gunzipSync(readFileSync(BASELINE)));
  return spawnSync('jsii-diff', [released, ROOT, '--error-on=all'], { stdio: 'inherit' }).status ?? 1;
}

if (process.argv.includes('--release')) {
  const signatures = JSON.stringify(readAssembly(), (key, value) => (PROSE.includes(key) ? undefined : value));
  writeFileSync(BASELINE, gzipSync(signatures, { level: 9 }));
} else {
  process.exitCode = compare();
}

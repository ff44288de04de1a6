// Runs each script of scripts/generators/. Every one writes files that are committed.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const folder = join(__dirname, 'generators');
const wanted = process.argv.slice(2);

for (const file of readdirSync(folder).sort()) {
  const name = file.replace(/\.ts$/, '');
  if (name !== file && (wanted.length === 0 || wanted.includes(name))) {
    execFileSync('tsx', [join(folder, file)], { stdio: 'inherit' });
  }
}

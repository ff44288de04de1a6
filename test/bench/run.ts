// Runs the benchmarks that are named, or all of them. One under cluster/ runs on the test cluster.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

const wanted = process.argv.slice(2);
const files = readdirSync(__dirname, { recursive: true, encoding: 'utf8' }).filter((f) => f.endsWith('.bench.ts'));
const nameOf = (file: string) => basename(file, '.bench.ts');

const unknown = wanted.filter((name) => !files.some((file) => nameOf(file) === name));
if (unknown.length > 0) {
  console.error(`No benchmark ${unknown.join(', ')}; there are ${files.map(nameOf).join(', ')}`);
  process.exit(2);
}

for (const file of files.sort().filter((f) => wanted.length === 0 || wanted.includes(nameOf(f)))) {
  console.log(`\n== ${nameOf(file)}`);
  const command = ['tsx', join(__dirname, file)];
  if (file.startsWith('cluster/')) command.unshift('bash', join(__dirname, '../e2e/with-cluster'));
  if (spawnSync(command[0], command.slice(1), { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}

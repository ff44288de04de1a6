// Synthesizes examples/quickstart with the cdk8s command, and says what to do with the result.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const example = 'examples/quickstart';
const root = join(__dirname, '..');
execFileSync('cdk8s', ['synth', '--no-check-upgrade'], {
  cwd: join(root, example),
  stdio: ['ignore', 'ignore', 'inherit'],
});

for (const file of readdirSync(join(root, example, 'dist')).sort()) {
  const kinds = readFileSync(join(root, example, 'dist', file), 'utf8').match(/(?<=^kind: )\w+/gm) ?? [];
  const counts = [...new Set(kinds)].map((kind) => `${kinds.filter((other) => other === kind).length} ${kind}`);
  console.log(`Wrote ${example}/dist/${file}\n  ${counts.join(', ')}`);
}

console.log(`
To run it, and have it take monitors from a namespace:
  kubectl apply -f ${example}/dist/
  kubectl label namespace default monitored=true
  kubectl port-forward -n monitoring service/prometheus-main 9090`);

// Synth of `new MonitoringStack(chart, 'stack')`, checks on, against bare cdk8s emitting the same bytes.
// Each side runs in fresh processes, on JavaScript that was compiled beforehand. Each figure is the best of RUNS.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const RUNS = Number(process.env.RUNS ?? 7);
const REPEATS = 10;
const root = join(__dirname, '../..');
const folder = mkdtempSync(join(tmpdir(), 'stack-bench-'));

const SIDES = {
  ours: `const { MonitoringStack } = require('./lib');
    const build = (chart) => new MonitoringStack(chart, 'stack');`,
  bare: `const objects = require('./objects.json');
    const build = (chart) => objects.forEach((object, index) => new ApiObject(chart, String(index), object));`,
};
type Side = keyof typeof SIDES;

function compileLibrary(): void {
  const sources = ['lib', 'imports'].flatMap((top) =>
    readdirSync(join(root, top), { recursive: true, encoding: 'utf8' }).map((file) => join(root, top, file)),
  );
  const entryPoints = sources.filter((file) => file.endsWith('.ts'));
  buildSync({ entryPoints, outdir: folder, outbase: root, format: 'cjs', platform: 'node', target: 'es2022' });
  for (const name of ['node_modules', 'bundles']) symlinkSync(join(root, name), join(folder, name));
}

function run(side: Side, script: string): string {
  const app = `const { ApiObject, App, Chart } = require('cdk8s');
    ${SIDES[side]}
    function chartOf() {
      const chart = new Chart(new App({ outdir: '${side}' }), 'monitoring');
      build(chart);
      return chart;
    }
    ${script}`;
  mkdirSync(join(folder, side), { recursive: true });
  writeFileSync(join(folder, 'app.js'), app);
  return execFileSync(process.execPath, ['app.js'], { cwd: folder, encoding: 'utf8' });
}

// Time on the main thread's CPU, where Linux tells it, is what the clock would show on an idle machine.
const MEASURE = `const fs = require('fs'), stats = '/proc/thread-self/schedstat';
  const now = process.env.CLOCK === 'cpu' ? () => parseInt(fs.readFileSync(stats, 'utf8')) / 1e6 : () => performance.now();
  const marks = [now()];
  for (let i = 0; i <= ${REPEATS}; i++) {
    chartOf().node.root.synth();
    marks.push(now());
  }
  const later = (marks[${REPEATS + 1}] - marks[1]) / ${REPEATS};
  console.log(JSON.stringify({ process: marks[1], first: marks[1] - marks[0], later }));`;

compileLibrary();
writeFileSync(join(folder, 'objects.json'), run('ours', 'console.log(JSON.stringify(chartOf().toJson()))'));
const runs = Array.from({ length: RUNS }, () => ({
  ours: JSON.parse(run('ours', MEASURE)),
  bare: JSON.parse(run('bare', MEASURE)),
}));
const [ours, bare] = ['ours', 'bare'].map((side) => readFileSync(join(folder, side, 'monitoring.k8s.yaml'), 'utf8'));
rmSync(folder, { recursive: true });
if (ours !== bare) throw new Error('The two sides wrote different YAML');

console.log(`${ours.split('\n---\n').length} objects, ${Math.round(ours.length / 1000)} kB`);
const FIGURES = {
  process: "from Node's start to the last file",
  first: 'from the first construct to the last file',
  later: `each of ${REPEATS} more stacks in that process`,
};
for (const [figure, title] of Object.entries(FIGURES)) {
  const [a, b] = (['ours', 'bare'] as const).map((side) => Math.min(...runs.map((pair) => pair[side][figure])));
  console.log(
    `${title.padEnd(42)} ${a.toFixed(0).padStart(4)} ms, bare ${b.toFixed(0).padStart(4)} ms, ratio ${(a / b).toFixed(2)}`,
  );
}

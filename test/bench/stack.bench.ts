// Synth of `new MonitoringStack(chart, 'stack')`, checks on, against bare cdk8s emitting the same bytes.
// Each side runs in fresh processes, on JavaScript that was compiled beforehand. Each figure is the best of RUNS.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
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

/** Writes one side's app, which ends with `script`, and runs a command on it. */
function run(side: Side, script: string, command = [process.execPath, 'app.js']): string {
  const app = `const { ApiObject, App, Chart } = require('cdk8s');
    ${SIDES[side]}
    function chartOf() {
      const chart = new Chart(new App(), 'monitoring');
      build(chart);
      return chart;
    }
    ${script}`;
  writeFileSync(join(folder, 'app.js'), app);
  return execFileSync(command[0], command.slice(1), { cwd: folder, encoding: 'utf8' });
}

const MEASURE = `const marks = [performance.now()];
  for (let i = 0; i <= ${REPEATS}; i++) {
    chartOf().node.root.synth();
    marks.push(performance.now());
  }
  const later = (marks[${REPEATS + 1}] - marks[1]) / ${REPEATS};
  console.log(JSON.stringify({ process: marks[1], first: marks[1] - marks[0], later }));`;
const FIGURES = {
  command: 'the command `cdk8s synth`',
  process: "the app, from Node's start",
  first: 'the app, from its first construct',
  later: `each of ${REPEATS} more stacks in that process`,
};

function measure(side: Side): Record<keyof typeof FIGURES, number> & { yaml: string } {
  const start = performance.now();
  run(side, 'chartOf().node.root.synth();', [join(root, 'node_modules/.bin/cdk8s'), 'synth', '--no-check-upgrade']);
  const command = performance.now() - start;
  const yaml = readFileSync(join(folder, 'dist/monitoring.k8s.yaml'), 'utf8');
  return { command, yaml, ...JSON.parse(run(side, MEASURE)) };
}

compileLibrary();
writeFileSync(join(folder, 'cdk8s.yaml'), 'language: typescript\napp: node app.js\n');
writeFileSync(join(folder, 'objects.json'), run('ours', 'console.log(JSON.stringify(chartOf().toJson()))'));
const runs = Array.from({ length: RUNS }, () => ({ ours: measure('ours'), bare: measure('bare') }));
rmSync(folder, { recursive: true });
if (runs.some(({ ours, bare }) => ours.yaml !== bare.yaml)) throw new Error('The two sides wrote different YAML');

const { yaml } = runs[0].ours;
console.log(`${yaml.split('\n---\n').length} objects, ${Math.round(yaml.length / 1000)} kB`);
for (const figure of Object.keys(FIGURES) as (keyof typeof FIGURES)[]) {
  const [ours, bare] = (['ours', 'bare'] as const).map((side) => Math.min(...runs.map((pair) => pair[side][figure])));
  const ms = (value: number) => `${value.toFixed(0).padStart(4)} ms`;
  console.log(`${FIGURES[figure].padEnd(40)} ${ms(ours)}, bare ${ms(bare)}, ratio ${(ours / bare).toFixed(2)}`);
}

// Synth of Services with their monitors, checks on, against bare cdk8s emitting the same bytes.
// The sides take turns in RUNS pairs of fresh processes (9), timed from the first construct to the last file. The ratio
// is the median over the pairs: where a machine's speed drifts, each side's best run favours the shorter side.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ApiObject, App, Chart } from 'cdk8s';
import { buildSync } from 'esbuild';
import { Auth, PermissionScope, Prometheus, SecretKey, ServiceMonitor } from '../../lib';
import { quantile } from './cluster/spread';

const SIZES = (process.env.SIZES ?? '1250,5000').split(',').map(Number);
const RUNS = Number(process.env.RUNS ?? 9);
/** Users run compiled code. Under tsx, each closure costs a call that gives it a name. */
const COMPILED = join(__dirname, '../../.cache/bench/synth.js');
const SCENARIOS: Record<string, string> = {
  plain: 'a Service and a monitor',
  granted: 'with basic auth and tenant grants, six objects',
};

function withLibrary(chart: Chart, scenario: string, count: number): void {
  const granted = scenario === 'granted';
  const permissionScope = granted ? PermissionScope.TENANT_GRANTED : PermissionScope.CLUSTER;
  const main = Prometheus.fromAttributes(chart, 'main', { name: 'main', namespace: 'monitoring', permissionScope });
  for (let i = 0; i < count; i++) {
    const name = `web-${i}`;
    const service = new ApiObject(chart, name, {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name, namespace: `team-${i % 50}`, labels: { app: name } },
      spec: { selector: { app: name }, ports: [{ name: 'metrics', port: 9102 }] },
    });
    const auth = granted ? Auth.basic(SecretKey.named(name, 'user'), SecretKey.named(name, 'password')) : undefined;
    new ServiceMonitor(chart, `${name}-metrics`, {
      service,
      endpoints: [{ port: 'metrics', auth }],
      scrapedBy: [main],
    });
  }
}

function measure(side: string, scenario: string, count: number, folder: string) {
  const objectsFile = join(folder, 'objects.json');
  const objects: any[] = side === 'bare' ? JSON.parse(readFileSync(objectsFile, 'utf8')) : [];
  const [start, startCpu] = [performance.now(), process.cpuUsage()];
  const app = new App({ outdir: folder });
  const chart = new Chart(app, 'shop');
  if (side === 'bare') objects.forEach((object, index) => new ApiObject(chart, `${index}`, object));
  else withLibrary(chart, scenario, count);
  if (side === 'objects') writeFileSync(objectsFile, JSON.stringify(chart.toJson()));
  else app.synth();
  const [ms, { user, system }] = [performance.now() - start, process.cpuUsage(startCpu)];
  const yaml = side === 'objects' ? '' : readFileSync(join(folder, 'shop.k8s.yaml'));
  return { ms, cpuMs: (user + system) / 1000, hash: createHash('sha256').update(yaml).digest('hex') };
}

function compare(scenario: string, count: number): void {
  const folder = mkdtempSync(join(tmpdir(), 'synth-bench-'));
  const spawn = (side: string): ReturnType<typeof measure> => {
    const args = [COMPILED, side, scenario, `${count}`, folder];
    return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
  };
  spawn('objects');
  const runs = Array.from({ length: RUNS }, () => ({ ours: spawn('ours'), bare: spawn('bare') }));
  rmSync(folder, { recursive: true });
  if (runs.some(({ ours, bare }) => ours.hash !== bare.hash)) throw new Error('The two sides wrote different YAML');
  const median = (of: (run: (typeof runs)[number]) => number) => quantile(runs.map(of), 0.5);
  const [ours, bare] = [median((run) => run.ours.ms), median((run) => run.bare.ms)];
  const ratios = runs.map((run) => run.ours.ms / run.bare.ms);
  const [least, middle, most] = [Math.min(...ratios), quantile(ratios, 0.5), Math.max(...ratios)].map((r) =>
    r.toFixed(2),
  );
  console.log(
    `${`${count}`.padStart(6)} Services: ${ours.toFixed(0)} ms, bare ${bare.toFixed(0)} ms, ` +
      `ratio ${middle} (${least} to ${most}; CPU ${median((run) => run.ours.cpuMs / run.bare.cpuMs).toFixed(2)}), ` +
      `${((ours / count) * 1000).toFixed(0)} µs each`,
  );
}

const [side, scenario, count, folder] = process.argv.slice(2);
if (side) console.log(JSON.stringify(measure(side, scenario, Number(count), folder)));
else {
  buildSync({ entryPoints: [__filename], outfile: COMPILED, bundle: true, platform: 'node', packages: 'external' });
  for (const [name, title] of Object.entries(SCENARIOS)) {
    console.log(title);
    for (const size of SIZES) compare(name, size);
  }
}

// What discovery costs the whole pod: Prometheus with our sidecar, and with the operator's configuration and reloader.
// It needs root, CONFORMANCE_DATA, PROMETHEUS_OPERATOR_BIN and PROMETHEUS_CONFIG_RELOADER_BIN. LOADS=20,1000 runs fewer.
//
// Each monitor has one Service, with three pods and two ports, in one of ten namespaces. A stub with one series answers
// the scrapes. The pods run one after the other. Once a pod has every target and 30 s have passed, one pod of a Service
// is replaced each second for a minute.
//
// - CPU for each change: the CPU time of both processes in that minute, by the changes. It includes the scrapes.
// - CPU for each sync: the same, by the times that Prometheus relabelled its targets. A Prometheus that cannot keep up
//   leaves syncs out, which flatters its first figure, the more so the less CPU the machine has for it.
// - Memory: the median over that minute of both processes' resident memory.
// - A new pod: the time from its slice to an active target, for each change of a second such minute. It is the only
//   figure by the clock.
import { createServer } from 'node:http';
import { pause } from '../../../lib/kube';
import { monitoring } from '../../controller/config/objects';
import { MadeUpApp, namespaceWithAccount, scrapedAt } from '../../e2e/discovery/made-up-app';
import { ControlPlane } from '../../e2e/harness/control-plane';
import { eventually } from '../../e2e/harness/eventually';
import { versionOfProgram } from '../../e2e/harness/program';
import { close, listen } from '../../support/servers';
import { installOperatorCrds, type MeasuredPod, operatorPod, ourPod, ownMetric } from './discovery-pods';
import { quantile, spread } from './spread';

const LOADS = [
  { monitors: 20, any: false },
  { monitors: 250, any: false },
  { monitors: 500, any: true },
  { monitors: 1000, any: false },
].filter(({ monitors }) => process.env.LOADS?.split(',').includes(`${monitors}`) ?? true);
const [NAMESPACES, PODS, CHANGES, WARM_UP_MS] = [10, 3, 60, 30_000];

async function inParallel<T>(items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
  const left = [...items];
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      while (left.length > 0) await work(left.shift()!);
    }),
  );
}

async function timeNewPod({ api }: MeasuredPod, app: MadeUpApp): Promise<number> {
  const { status } = await app.replacePod();
  const start = performance.now();
  const scrapePool = `serviceMonitor/${app.namespace}/${app.name}/0`;
  await eventually(
    async () => {
      const { activeTargets } = await api.get('targets', { state: 'active', scrapePool });
      // By its address: a Prometheus that sees the slice before the pod makes a target without the pod's labels.
      if (!activeTargets.some(({ labels }: any) => labels.instance.startsWith(`${status.podIP}:`)))
        throw new Error('no target');
    },
    600,
    250,
  );
  return performance.now() - start;
}

async function measure(title: string, pod: MeasuredPod, apps: readonly MadeUpApp[]) {
  const { prometheus, helper } = pod;
  const syncs = async () => (await ownMetric(pod, 'prometheus_target_scrape_pool_sync_total')).sum / apps.length;
  let changes = 0;
  const nextApp = () => apps[(changes++ * 37) % apps.length];
  try {
    await eventually(
      async () => {
        const { sum } = await ownMetric(pod, 'prometheus_target_scrape_pool_targets');
        if (sum !== apps.length * PODS)
          throw new Error(`${title} has ${sum} targets:\n${prometheus.output.slice(-2000)}`);
      },
      600,
      2000,
    );
    await pause(WARM_UP_MS);

    const syncsBefore = await syncs();
    const before = [prometheus.cpuMs, helper.cpuMs];
    const resident: number[][] = [];
    while (changes < CHANGES) {
      await Promise.all([nextApp().replacePod(), pause(1000)]);
      resident.push([prometheus.memory.now, helper.memory.now]);
    }
    const [main, beside] = [prometheus.cpuMs - before[0], helper.cpuMs - before[1]];
    const synced = (await syncs()) - syncsBefore;
    const result = {
      perChange: (main + beside) / CHANGES,
      perSync: (main + beside) / synced,
      memory: quantile(
        resident.map(([a, b]) => a + b),
        0.5,
      ),
    };

    const timings: Promise<number>[] = [];
    while (timings.length < CHANGES) {
      timings.push(timeNewPod(pod, nextApp()));
      await pause(1000);
    }
    const waits = await Promise.all(timings);
    console.log(
      `  ${title}: ${result.perChange.toFixed(1)} ms for each change (${(beside / CHANGES).toFixed(1)} beside Prometheus), ` +
        `${result.perSync.toFixed(0)} ms for each of ${synced.toFixed(1)} syncs; ${result.memory.toFixed(0)} MiB ` +
        `(${resident.at(-1)![1].toFixed(0)} beside); a new pod: ${spread(waits)}`,
    );
    return result;
  } finally {
    await pod.stop();
  }
}

async function main() {
  const stub = createServer((_, response) =>
    response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end('answer 42\n'),
  );
  stub.keepAliveTimeout = 300_000;
  const relabelings = scrapedAt(await listen(stub));
  const plane = await ControlPlane.start();
  console.log(`Prometheus ${versionOfProgram('prometheus')}`);
  try {
    await installOperatorCrds(plane);
    for (let i = 0; i < NAMESPACES; i++) await plane.put(...namespaceWithAccount(`team-${i}`));
    const apps: MadeUpApp[] = [];
    for (const { monitors, any } of LOADS) {
      const known = apps.length;
      for (let i = known; i < monitors; i++)
        apps.push(new MadeUpApp(plane, `team-${i % NAMESPACES}`, `app-${i}`, false));
      await inParallel(apps.slice(known), (app) => app.create(PODS));
      await inParallel(apps, ({ namespace, name }) =>
        plane.put(
          monitoring('ServiceMonitor', namespace, name, {
            selector: { matchLabels: { 'app.kubernetes.io/name': name } },
            namespaceSelector: { any },
            endpoints: [{ port: 'metrics', relabelings }],
          }),
        ),
      );
      console.log(`${monitors} monitors${any ? ' with any: true' : ''}`);
      const ours = await measure('indexed', await ourPod(plane, true), apps);
      const theirs = await measure("the operator's", await operatorPod(plane), apps);
      const ratio = (key: keyof typeof ours) => (ours[key] / theirs[key]).toFixed(3);
      console.log(
        `  ratios: ${ratio('perChange')} for each change, ${ratio('perSync')} for each sync, ${ratio('memory')} of the memory`,
      );
    }
  } finally {
    await Promise.all([plane.stop(), close(stub)]);
  }
}

void main();

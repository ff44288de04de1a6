import { pause } from '../../../lib/kube';
import { sidecarAlerts } from '../../../lib/sidecar-contract/alerts';
import { scrapeConfig, settingsFor } from '../../controller/config/objects';
import { describeSealed, optionalVariable } from '../../support/needs';
import { CLUSTER_RULES, type LocalPod } from '../config/local-pod';
import { soon, useRig } from '../config/support';
import { eventually } from '../harness/eventually';
import { ChangingCluster, MONITORS_PER_SEARCH, SEARCHES } from './changes';
import { DISCOVERY_RULES } from './made-up-app';

const SEED = Number(process.env.SEED ?? 19);
const DEFAULT_VERSION = optionalVariable('PROMETHEUS_BIN', 'indexed discovery on the default version');
const PROGRAMS = ['prometheus-2', 'prometheus-3', ...(DEFAULT_VERSION ? [DEFAULT_VERSION] : [])];
const STEADY_POOLS = Object.entries(SEARCHES).map(
  ([search, [kind]]) => `${kind === 'PodMonitor' ? 'pod' : 'service'}Monitor/shop/${search}-0/0`,
);

const settingsOf = ({ namespace }: LocalPod, indexedDiscovery: boolean) => settingsFor({ namespace, indexedDiscovery });

async function targetsOf(pod: LocalPod, scrapePool?: string): Promise<Record<string, any>> {
  const { activeTargets } = await pod.api.get('targets', { state: 'active', ...(scrapePool && { scrapePool }) });
  return Object.fromEntries(
    activeTargets.map(({ scrapePool: pool, labels, discoveredLabels }: any) => [
      `${pool} ${JSON.stringify(labels)}`,
      discoveredLabels,
    ]),
  );
}

/**
 * Without the job `quiet`, which has no view. There, Prometheus itself keeps a pod's old labels, and a Service whose
 * deletion it learns of from a new list.
 */
async function viewedTargetsOf(pod: LocalPod): Promise<Record<string, any>> {
  return Object.fromEntries(Object.entries(await targetsOf(pod)).filter(([key]) => !key.includes('/depot/quiet/')));
}

/** Where each job of the namespace shop looks for targets. */
function searchesOf(pod: LocalPod): string[] {
  const jobs = pod.folders.config().scrape_configs.filter((job: any) => job.job_name.includes('Monitor/shop/'));
  const where = (job: any) => job.kubernetes_sd_configs.map((one: any) => (one.api_server ? 'view' : 'API server'));
  return [...new Set<string>(jobs.map((job: any) => where(job).join()))];
}

describeSealed(`indexed discovery, with the seed ${SEED}`, () => {
  const rig = useRig();
  let cluster: ChangingCluster;
  let pods: LocalPod[];
  let watchesWithout: number;
  const dropouts: string[] = [];
  let looks = 0;
  let watching: Promise<unknown> | undefined;
  const finished = new AbortController();
  const each = <T>(work: (pod: LocalPod, index: number) => Promise<T>) => Promise.all(pods.map(work));

  async function start(name: string, program: string): Promise<LocalPod> {
    const pod = await rig.pod(name, {}, { program, discovers: true });
    await rig.plane.put(
      ...pod.grant('monitors', CLUSTER_RULES),
      ...pod.grant('targets', DISCOVERY_RULES, undefined, 'prometheus-main'),
    );
    await pod.initialize({ config: settingsOf(pod, false) });
    pod.prometheus.start();
    return pod;
  }

  /** Those on the resources that discovery reads. */
  async function watches(): Promise<number> {
    const metrics = await rig.plane.client.text('/metrics');
    const open =
      /^apiserver_longrunning_requests\{.*resource="(?:pods|services|endpoints|endpointslices|nodes)".*verb="WATCH".* (\d+)$/gm;
    return [...metrics.matchAll(open)].reduce((sum, match) => sum + Number(match[1]), 0);
  }

  async function watchSteadyTargets(pod: LocalPod, expected: string[][]): Promise<void> {
    while (!finished.signal.aborted) {
      for (const [i, pool] of STEADY_POOLS.entries()) {
        const found = Object.keys(await targetsOf(pod, pool)).sort();
        if (found.join() !== expected[i].join()) dropouts.push(`${pod.namespace} ${pool}: ${found.join() || 'none'}`);
      }
      looks++;
      await pause(150);
    }
  }

  beforeAll(async () => {
    cluster = new ChangingCluster(rig.plane, rig.target, SEED);
    await cluster.create();
    pods = await Promise.all(PROGRAMS.map((program, i) => start(`indexed-${i}`, program)));
    const steady = await each(async (pod) => {
      pod.sidecar.start();
      return soon(async () => {
        const found = await Promise.all(
          STEADY_POOLS.map(async (pool) => Object.keys(await targetsOf(pod, pool)).sort()),
        );
        expect(found.map(({ length }) => length)).toEqual([2, 2, 2, 2]);
        return found;
      }) as Promise<string[][]>;
    });
    watchesWithout = await watches();
    watching = each((pod, i) => watchSteadyTargets(pod, steady[i]).catch((error) => dropouts.push(`${error}`)));
  });
  afterEach(() => expect(dropouts.splice(0)).toEqual([]));

  test('while it is off, the pod has the metrics that its alert reads', async () => {
    const { expr } = sidecarAlerts('', '').rules.find(({ alert }) => alert === 'PrometheusDiscoveryCrowded')!;
    await each(async (pod) => {
      const pages = (await (await fetch(`${pod.api.url}/metrics`)).text()) + (await pod.askSidecar('/metrics'));
      const names = expr.match(/\w+(?=\{)/g)!;
      expect(names.filter((name) => new RegExp(`^${name}\\b.* [1-9]`, 'm').test(pages))).toHaveLength(3);
    });
  });

  test('is turned on with no restart, for the crowded searches alone, and adds no watch', async () => {
    await each((pod) => pod.applySettings({ config: settingsOf(pod, true) }));
    await each((pod) => soon(() => expect(searchesOf(pod)).toEqual(['view'])));
    const quiet = pods[0].folders.config().scrape_configs.find((job: any) => job.job_name.includes('/quiet/'));
    expect(quiet.kubernetes_sd_configs).toEqual([{ role: 'endpointslice', namespaces: { names: ['depot'] } }]);
    expect(await pods[0].askSidecar('/metrics')).toContain(`discovery_indexed_monitors ${4 * MONITORS_PER_SEARCH}\n`);
    await eventually(async () => expect(await watches()).toBeLessThan(watchesWithout), 30, 500);
  });

  test('after changes and kills, has the targets and labels of a Prometheus without it', async () => {
    const { plane } = rig;
    // It has Prometheus ask a view for the targets of another namespace.
    const spies = pods.map((pod, i) => {
      const jobs = pod.folders.config().scrape_configs;
      const [view] = jobs.find((job: any) => job.job_name === STEADY_POOLS[3]).kubernetes_sd_configs;
      const kubernetesSDConfigs = [{ role: 'Pod', apiServer: view.api_server }];
      return { ...scrapeConfig('depot', `spy-${i}`, ''), spec: { kubernetesSDConfigs } };
    });
    await plane.put(...spies);
    await cluster.change();
    await each((pod) => pod.sidecar.stop());
    await cluster.change();
    for (const pod of pods) pod.sidecar.start();
    await cluster.change();
    await plane.apiServer.stop();
    await pods[0].sidecar.stop();
    pods[0].sidecar.start();
    await plane.startApiServer();
    await cluster.change();

    // A running Prometheus keeps a pod's old labels until its slice changes, so only a new one is a fair judge.
    await each(async (pod, i) => {
      const plain = await start(`plain-${i}`, PROGRAMS[i]);
      await eventually(
        async () => expect(await viewedTargetsOf(pod)).toEqual(await viewedTargetsOf(plain)),
        90,
        1000,
      ).catch((error) => {
        throw new Error(`${PROGRAMS[i]}, after: ${cluster.done.join('; ')}\n${error.message}`);
      });
      await plain.prometheus.stop();
      const targets = Object.keys(await targetsOf(pod));
      expect(targets.length).toBeGreaterThan(40);
      expect([searchesOf(pod), searchesOf(plain)]).toEqual([['view'], ['API server']]);
      expect(await pod.jobs()).toContain(`scrapeConfig/depot/spy-${i}`);
      expect(targets.filter((target) => target.includes('spy'))).toEqual([]);
      expect(pod.prometheus.output).toContain('the server has asked for the client to provide credentials');
    });
  }, 300_000);

  test('is turned off again', async () => {
    await each(async (pod) => {
      const before = await targetsOf(pod);
      await pod.sidecar.stop();
      const sidecar = pod.quickSidecar({ handoverLookMs: 300 });
      sidecar.start(settingsOf(pod, false));
      await soon(() => expect([searchesOf(pod), sidecar.metric('discovery_views')]).toEqual([['API server'], 0]));
      // Older versions act on a reload within five seconds.
      await pause(5500);
      expect(await targetsOf(pod)).toEqual(before);
    });
    finished.abort();
    await watching;
    expect(looks).toBeGreaterThan(20 * pods.length);
  });
});

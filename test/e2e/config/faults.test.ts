import { LocalServer } from '../../../lib/controller/config/local-server';
import { PROMETHEUS } from '../../../lib/controller/config/programs/prometheus';
import { Cache, EVENTS, inCluster, KubeClient, NAMESPACES } from '../../../lib/kube';
import { crdManifests } from '../../../lib/monitors/crds';
import {
  basicAuth,
  namespace,
  rule,
  scrapeConfig,
  secret,
  serviceMonitor,
  settingsFor,
} from '../../controller/config/objects';
import { randomRun } from '../../controller/config/random-run';
import type { TestSidecar } from '../../controller/config/test-sidecar';
import { type Fault, FAULTS, FaultyProxy } from '../../support/faulty-proxy';
import { describeSealed, eventually, type Target } from '../harness';
import { allow, CLUSTER_RULES, type LocalPod } from './local-pod';
import { soon, useRig } from './support';

describeSealed('the sidecar between a real API server and a real Prometheus', () => {
  const rig = useRig();
  const selecting = (team: string) =>
    settingsFor({
      namespace: `${team}-monitoring`,
      namespaceSelector: { matchLabels: { team } },
      spec: { scrapeInterval: '200ms' },
    });

  async function podOf(team: string, ...objects: object[]) {
    const pod = await rig.pod(`${team}-monitoring`);
    await rig.plane.put(...pod.grant('cluster', CLUSTER_RULES), namespace(team, { team }), ...objects);
    await pod.initialize({ config: selecting(team) });
    pod.prometheus.start();
    return pod;
  }
  const loads = (pod: LocalPod, job: string) => soon(async () => expect(await pod.jobs()).toContain(job));

  describe('through a faulty proxy', () => {
    let pod: LocalPod;
    let sidecar: TestSidecar;
    let made = 0;
    const reloads = () => sidecar.metric('config_reloads_total{outcome="accepted"}')!;
    const monitorWatches = () => pod.proxy.watches.filter((url) => url.includes('servicemonitors'));
    async function addMonitor() {
      const name = `added-${made++}`;
      await rig.plane.put(serviceMonitor('shop', name));
      await loads(pod, `serviceMonitor/shop/${name}/0`);
      await soon(async () => expect((await sidecar.status()).inSync).toBe(true));
    }

    beforeAll(async () => {
      pod = await podOf('shop', ...Array.from({ length: 120 }, (_, i) => serviceMonitor('shop', `paged-${i}`)));
      sidecar = pod.quickSidecar();
      sidecar.start(selecting('shop'));
      await addMonitor();
    });
    afterAll(() => Promise.all([sidecar.stop(), pod.prometheus.stop()]));

    test('lists in pages', async () => {
      expect((await pod.jobs()).filter((job) => job.includes('paged'))).toHaveLength(120);
      expect(pod.proxy.seen.some(({ url }) => /servicemonitors.*continue=/.test(url))).toBe(true);
    });

    test('renews a watch that saw nothing from its bookmark, with no list', async () => {
      const quiet = { resource: NAMESPACES, labelSelector: 'nobody', timing: { watchSeconds: 8 } };
      const cache = new Cache(new KubeClient(inCluster(pod.env)), {
        ...quiet,
        project: () => true,
        onChange: () => undefined,
      });
      const versions = () =>
        pod.proxy.seen
          .filter(({ url }) => url.includes('nobody'))
          .map(({ url }) => new URLSearchParams(url).get('resourceVersion'));
      await soon(() => expect(versions()).toHaveLength(2));
      await rig.plane.put(namespace('bystander'));
      await soon(() => expect(Number(versions().at(-1))).toBeGreaterThan(Number(versions()[1]))).finally(() =>
        cache.stop(),
      );
      expect(versions().lastIndexOf(null)).toBe(0);
    });

    test.each(Object.keys(FAULTS) as Fault[])('after %s, a new monitor costs one reload', async (fault) => {
      const before = reloads();
      pod.proxy.inject(fault, /servicemonitors/, fault === 'silence' || fault === 'no answer' ? 1 : 3);
      await addMonitor();
      // A cache that was emptied on the way would have cost more.
      expect(reloads()).toBe(before + 1);
      pod.proxy.choose = () => undefined;
      await soon(() => expect(monitorWatches()).toHaveLength(1));
    });

    test('a token that stops working is replaced by the rotated one', async () => {
      const old = `Bearer ${pod.folders.read('account/token')}`;
      const errors = () => sidecar.metric('config_api_errors_total{resource="servicemonitors"}')!;
      const before = errors();
      pod.proxy.inject('reset', /./);
      pod.proxy.choose = ({ authorization }) => (authorization === old ? 'a 401' : undefined);
      await soon(() => expect(errors()).toBeGreaterThan(before + 1));
      pod.rotateToken(await rig.plane.tokenOf(pod.namespace, 'prometheus-main-sidecar'));
      await addMonitor();
    });

    test('a CRD that is deleted takes its objects alone, and counts again once it is restored', async () => {
      const groups = async () => (await pod.api.get('rules')).groups.map(({ name }: any) => name);
      await rig.plane.put(rule('shop', 'before'));
      await soon(async () => expect(await groups()).toEqual(['before']));
      const jobs = await pod.jobs();
      await rig.plane.remove(crdManifests().find(({ metadata }) => metadata.name.startsWith('prometheusrules'))!);
      await soon(() => expect(sidecar.log.join('')).toContain('The CRD is not installed'));
      await soon(async () => expect([await groups(), await pod.jobs()]).toEqual([[], jobs]));
      await rig.plane.installCrds();
      await rig.plane.put(rule('shop', 'after'));
      await soon(async () => expect(await groups()).toEqual(['after']));
    });

    test('a target gets each password in turn, and no request without one, from its grant to the revocation', async () => {
      const problem = (code: string) =>
        soon(async () => expect(await sidecar.problems()).toEqual([`guarded: ${code}`]));
      const logins = () => [
        ...new Set(rig.scrapes.filter(({ path }) => path === '/guarded').map(({ login }) => login)),
      ];
      const grant = pod.grant('secret', [allow('get list watch', '', 'secrets', ['auth'])], 'shop');
      await rig.plane.put(
        scrapeConfig('shop', 'guarded', rig.target, { metricsPath: '/guarded', ...basicAuth('auth') }),
      );
      await problem('reference-forbidden');
      await rig.plane.put(...grant);
      await problem('reference-missing');
      await rig.plane.put(secret('shop', 'auth', { user: 'reader', pass: 'first' }));
      await soon(() => expect(logins()).toHaveLength(1));
      await rig.plane.put(secret('shop', 'auth', { user: 'reader', pass: 'k9$(POD_NAME)$tail$$x$&' }));
      await soon(() => expect(logins()).toHaveLength(2));
      await rig.plane.remove(...grant);
      await problem('reference-forbidden');
      await soon(async () => expect(await pod.jobs()).not.toContain('scrapeConfig/shop/guarded'));
      expect(logins()).toEqual(['reader:first', 'reader:k9$(POD_NAME)$tail$$x$&']);
      expect(JSON.stringify(pod.folders.files())).not.toContain('k9$');
      const events = await rig.plane.client.list<any>({ resource: EVENTS, namespace: 'shop' });
      expect(events.map(({ message }) => message).join()).toContain('may not read Secret shop/auth');
    });

    test('a reload that fails, or is cut off, is repeated until it loads', async () => {
      const front = await new FaultyProxy(pod.api.url).start();
      const script: Fault[] = ['a 500', 'reset', 'reset'];
      front.choose = ({ method }) => (method === 'POST' ? script.shift() : undefined);
      await sidecar.stop();
      sidecar = pod.quickSidecar({}, { PROMETHEUS_URL: front.url });
      sidecar.start(selecting('shop'));
      await addMonitor().finally(() => front.stop());
      expect(sidecar.metric('config_reloads_total{outcome="failed"}')).toBeGreaterThanOrEqual(3);
      expect((await sidecar.problems()).join()).not.toContain('prometheus-refused');
    });
  });

  test('a rule that passes raised limits, and makes reloads slow, is found and left out', async () => {
    const limits = {
      expressionLength: 1e6,
      expressionDepth: 1e5,
      objectCost: 1e9,
      namespaceBudget: 1e9,
      totalBudget: 1e9,
    };
    const settings = selecting('snail');
    const pod = await podOf('snail');
    const sidecar = pod.quickSidecar({ slowReloadMs: 1500, reloadMsPerMib: 0 });
    // So long that a later reload takes far more than is allowed, even after a first one that was nearly slow.
    const chain = Array.from({ length: 18_000 }, (_, i) => `some_metric_${i}`).join(' or ');
    sidecar.start({ ...settings, scraper: { ...settings.scraper, limits } });
    const inSync = () => eventually(async () => expect((await sidecar.status()).inSync).toBe(true), 240);
    await inSync();
    const slow = rule('snail', 'chain', chain);
    slow.spec.groups[0].interval = '1y';
    const prometheus = new LocalServer(PROMETHEUS, pod.api.url, {}, new AbortController().signal);
    expect(await prometheus.isReloading()).toBe(false);
    await rig.plane.put(slow);
    await soon(async () => expect(await prometheus.isReloading()).toBe(true));
    await inSync();
    // Prometheus may load the rule quickly. It is slow at each later reload, when it compares the rule.
    await rig.plane.put(serviceMonitor('snail', 'web'));
    await eventually(async () => expect(await sidecar.problems()).toEqual(['chain: slow-reload']), 240);
    await eventually(async () => expect(await pod.jobs()).toEqual(['serviceMonitor/snail/web/0']), 240);
    await inSync();
    expect([await pod.jobs(), (await pod.api.get('rules')).groups]).toEqual([['serviceMonitor/snail/web/0'], []]);
    await Promise.all([sidecar.stop(), pod.prometheus.stop()]);
  });

  test('a seeded run of changes and faults ends as a fresh start would', async () => {
    const settings = selecting('dice');
    const pod = await podOf('dice');
    await rig.plane.put(...pod.grant('secrets', [allow('get list watch', '', 'secrets')]));
    const sidecar = pod.quickSidecar();
    sidecar.start(settings);
    const world = {
      namespaces: ['dice', 'dice-2', 'dice-3'],
      selected: { team: 'dice' },
      proxy: pod.proxy,
      put: (object: object) => rig.plane.put(object),
      remove: (object: object) => rig.plane.remove(object),
      restartSidecar: () => sidecar.stop().then(() => sidecar.start(settings)),
    };
    const jobs = await randomRun(world, Number(process.env.SEED ?? 7), 200);
    expect(jobs).not.toEqual([]);

    const fresh = await rig.pod(pod.namespace);
    await fresh.initialize({ config: settings });
    await soon(async () => expect([await pod.jobs(), pod.folders.files()]).toEqual([jobs, fresh.folders.files()]));
    const groups = (await pod.api.get('rules')).groups;
    expect(groups).toHaveLength(fresh.folders.config().rule_files?.length ?? 0);
    await Promise.all([sidecar.stop(), pod.prometheus.stop()]);
  });

  test('killing the sidecar or the API server loses no target, and SIGTERM ends the sidecar cleanly', async () => {
    const guarded = scrapeConfig('mill', 'steady', rig.target, basicAuth('auth'));
    const pod = await podOf('mill', secret('mill', 'auth', { user: 'u', pass: 'p' }), guarded);
    await rig.plane.put(...pod.grant('secret', [allow('get list watch', '', 'secrets', ['auth'])], 'mill'));
    pod.sidecar.start();
    // On a busy machine a scrape can miss its 200 ms, which says nothing of the sidecar.
    const stateOf = ({ health, lastError }: Target) =>
      /deadline exceeded/.test(lastError) ? 'up' : lastError || health;
    const health = async () => (await pod.api.targets('scrapeConfig/mill/steady')).map(stateOf).join();
    await soon(async () => expect(await health()).toBe('up'));
    const seen = new Set<string>();
    const looks: Promise<unknown>[] = [];
    const observer = setInterval(() => looks.push(health().then((state) => seen.add(state))), 100);
    const follows = async (name: string) => {
      await rig.plane.put(serviceMonitor('mill', name));
      await loads(pod, `serviceMonitor/mill/${name}/0`);
    };
    try {
      await pod.sidecar.stop('SIGKILL');
      pod.sidecar.start();
      await follows('after-sidecar');

      await rig.plane.apiServer.stop('SIGKILL');
      await soon(() => expect(pod.sidecar.output).toContain('keeping the last state'));
      await rig.plane.startApiServer();
      await follows('after-api-server');
      expect(await pod.sidecar.stop('SIGTERM')).toBe(0);
    } finally {
      clearInterval(observer);
      await Promise.all(looks);
    }
    expect([...seen]).toEqual(['up']);
  });
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Chart, Duration } from 'cdk8s';
import { doctor } from '../../../lib/cli/doctor';
import { SecretKey } from '../../../lib/values/keys';
import { Namespaces } from '../../../lib/values/namespaces';
import { PermissionScope } from '../../../lib/rbac/discovery';
import { Tls } from '../../../lib/values/tls';
import { ServiceMonitor } from '../../../lib/monitors/service-monitor';
import { Prometheus } from '../../../lib/workloads/prometheus';
import {
  apply,
  createNamespace,
  deleteNamespaces,
  eventually,
  exporter,
  kubectl,
  loadBaseImages,
  PrometheusApi,
  readyPod,
  run,
  uniqueName,
} from '../harness';
import { installCrds } from '../harness/crds';

const WATCHED = { doctor: uniqueName('yes') };
const SELECTED = { team: 'shop' };
const WEB = { matchLabels: { app: 'web' } };
const namespaces: Record<string, string> = {};

const object = (kind: string, name: string, rest: object, where = 'shop', labels: object = SELECTED) => ({
  apiVersion: ['Service', 'Secret', 'Pod'].includes(kind) ? 'v1' : 'monitoring.coreos.com/v1',
  kind,
  metadata: { name, namespace: namespaces[where], labels },
  ...rest,
});
const monitor = (name: string, endpoint: object = {}, app = 'web', where?: string, labels?: object) => {
  const spec = { selector: { matchLabels: { app } }, endpoints: [{ port: 'metrics', ...endpoint }] };
  return object('ServiceMonitor', name, { spec }, where, labels);
};
const podMonitor = (name: string, port: string, selector: object = WEB, relabelings: object[] = []) =>
  object('PodMonitor', name, { spec: { selector, podMetricsEndpoints: [{ port, relabelings }] } });
const alerts = (name: string, expressions: string[]) => {
  const rules = expressions.map((expr, index) => ({ alert: `A${index}`, expr }));
  return object('PrometheusRule', name, { spec: { groups: [{ name, interval: '2s', rules }] } });
};
const twoSeries = (name: string): object[] =>
  JSON.parse(
    JSON.stringify(exporter(namespaces.shop, name)).replace(
      'example_answer 42',
      String.raw`a{user=\"1\"} 1\\na{user=\"2\"} 1`,
    ),
  );
const rule = (name: string, expr: string) =>
  object('PrometheusRule', name, { spec: { groups: [{ name, interval: '2s', rules: [{ record: name, expr }] }] } });
const service = (name: string, selector: object | undefined, targetPort: string | number = 'metrics') =>
  object('Service', name, { spec: { selector, ports: [{ name: 'metrics', port: 80, targetPort }] } }, 'shop', {
    app: name,
  });
const token = (name: string, key: string) => ({ authorization: { credentials: { name, key } } });

function tenantObjects(): object[] {
  return [
    ...exporter(namespaces.shop, 'web'),
    ...exporter(namespaces.shop, 'locked', 'Bearer open'),
    object('Secret', 'auth', { stringData: { token: 'never-shown' } }),
    service('orphan', { app: 'nobody' }),
    service('misnamed', { app: 'web' }, 'stats'),
    service('closed', { app: 'web' }, 9999),
    service('manual', undefined),
    monitor('healthy'),
    monitor('unwatched', {}, 'web', 'unwatched'),
    monitor('unlabelled', {}, 'web', 'shop', {}),
    monitor('invalid', { relabelings: [{ action: 'drop', sourceLabels: ['pod'], regex: '(' }] }),
    monitor('no-secret', token('absent', 'token')),
    monitor('no-key', token('auth', 'password')),
    monitor('secret-not-granted', token('auth', 'token')),
    monitor('discovery-not-granted', {}, 'web', 'ungranted'),
    monitor('no-service', {}, 'wep'),
    monitor('wrong-port', { port: 'metric' }),
    monitor('wrong-target-port', { port: undefined, targetPort: 80 }),
    monitor('dropped', { relabelings: [{ action: 'drop', sourceLabels: ['pod'], regex: 'web' }] }),
    monitor('wrong-scheme', { scheme: 'https', relabelings: [{ targetLabel: 'job', replacement: 'https' }] }),
    ...['orphan', 'misnamed', 'manual', 'closed', 'locked'].map((name) => monitor(name, {}, name)),
    monitor('stores-nothing', {
      relabelings: [{ targetLabel: 'job', replacement: 'nothing' }],
      metricRelabelings: [{ action: 'keep', sourceLabels: ['__name__'], regex: 'example' }],
    }),
    ...twoSeries('pair'),
    monitor('merged', { metricRelabelings: [{ action: 'labeldrop', regex: 'user' }] }, 'pair'),
    monitor(
      'renamed',
      {
        relabelings: [{ targetLabel: 'job', replacement: 'renamed' }],
        metricRelabelings: [{ targetLabel: 'team', replacement: 'a' }],
      },
      'pair',
    ),
    podMonitor('equal', 'metrics', { matchExpressions: [{ key: 'app', operator: 'In', values: ['web', 'pair'] }] }, [
      { action: 'labeldrop', regex: 'pod' },
      { targetLabel: 'instance', replacement: 'one' },
    ]),
    alerts('sound', ['example_answer{job="web"} > 99', 'absent(no_such_metric) < 0']),
    alerts('empty', [
      'example_answer{job="web",pod="wep"} > 99',
      'example_anser > 99',
      'example_answer{tier="a"} > 99',
    ]),
    podMonitor('healthy', 'metrics'),
    podMonitor('no-pod', 'metrics', { matchLabels: { app: 'nobody' } }),
    podMonitor('wrong-port', 'http'),
    rule('healthy', 'vector(1)'),
    rule('failing', 'up * on () up'),
  ];
}

function platform(): string {
  const app = new App();
  const chart = new Chart(app, 'platform', { namespace: namespaces.monitoring });
  const props = {
    namespaces: Namespaces.labelled(WATCHED),
    permissionScope: PermissionScope.TENANT_GRANTED,
    monitorLabels: SELECTED,
    scrapeInterval: Duration.seconds(2),
  };
  const main = new Prometheus(chart, 'main', { ...props, routePrefix: '/prometheus' });
  const stuck = new Prometheus(chart, 'stuck', { ...props, nodeSelector: { pool: 'none' } });
  // It brings the tenant's grants, and names a CA that only the sidecar can find fault with.
  const tls = Tls.secretCa(SecretKey.named('ca', 'ca.crt'));
  new ServiceMonitor(chart, 'bad-ca', {
    namespace: namespaces.shop,
    selector: WEB,
    endpoints: [{ port: 'metrics', tls }],
    scrapedBy: [main, stuck],
  });
  return app.synthYaml();
}

async function ask(where: string, ...args: string[]) {
  let text = '';
  const write = (more: string) => (text += more);
  const instance = args.includes('--prometheus') ? [] : ['--prometheus', `${namespaces.monitoring}/main`];
  const code = await doctor(['-n', namespaces[where], ...instance, ...args], { out: write, err: write });
  return { code, text };
}

beforeAll(async () => {
  await Promise.all([loadBaseImages(), installCrds()]);
  for (const [name, labels] of Object.entries({ monitoring: {}, shop: WATCHED, ungranted: WATCHED, unwatched: {} })) {
    namespaces[name] = await createNamespace(`doctor-${name}`, labels);
  }
  await apply(platform());
  await eventually(() => apply([...tenantObjects(), object('Secret', 'ca', { stringData: { 'ca.crt': 'no PEM' } })]));
  await readyPod(namespaces.monitoring, 'prometheus-main-0');
});

afterAll(deleteNamespaces);

test.each([
  ['shop', 'servicemonitor/healthy', /ok +scrape +1 target up/],
  ['shop', 'podmonitor/healthy', /ok +scrape +1 target up/],
  ['shop', 'servicemonitor/renamed', /ok +samples +2 series/],
  ['shop', 'prometheusrule/healthy', /ok +evaluation/],
  ['shop', 'prometheusrule/sound', /ok +series +1 selector/],
  ['monitoring', 'podmonitor/prometheus-main', /embedded.*ok +scrape/s],
])('in %s, the chain of %s holds', (where, subject, last) =>
  eventually(async () => expect(await ask(where, subject)).toEqual({ code: 0, text: expect.stringMatching(last) }), 60),
);

test.each([
  ['unwatched', 'smon/unwatched', 'namespace', /doctor=yes-.*Remedy: .*kubectl label namespace/s],
  ['shop', 'smon/unlabelled', 'selection', /team=shop.*Remedy: .*scrapedBy/s],
  ['shop', 'smon/invalid', 'validity', /spec.endpoints\[0\].relabelings\[0\].regex/],
  ['shop', 'smon/no-secret', 'credentials', /Secret \S+\/absent does not exist/],
  ['shop', 'smon/no-key', 'credentials', /has no key "password"; it has token/],
  ['shop', 'smon/secret-not-granted', 'RBAC', /main-sidecar may not get secrets\/auth.*secretNamespaces/s],
  ['ungranted', 'smon/discovery-not-granted', 'RBAC', /prometheus-main may not list \w+ in doctor-ungranted/],
  ['shop', 'smon/no-service', 'Service', /matches "app=wep"; there are web \(app=web\)/],
  ['shop', 'smon/wrong-port', 'port', /has no port "metric"; it has metrics \(9102\)/],
  ['shop', 'smon/wrong-target-port', 'port', /no pod declares the port 80; they have metrics \(9102\)/],
  ['shop', 'smon/orphan', 'endpoints', /selects "app=nobody", and no pod has those labels/],
  ['shop', 'smon/misnamed', 'endpoints', /container port "stats", which no pod declares/],
  ['shop', 'smon/manual', 'endpoints', /has no selector/],
  ['shop', 'pmon/no-pod', 'pods', /no pod in \S+ matches "app=nobody"/],
  ['shop', 'pmon/wrong-port', 'port', /no selected pod declares the port "http"/],
  ['shop', 'smon/bad-ca', 'sidecar', /its last Event: .*leaves this out/],
  ['shop', 'smon/dropped', 'target', /has no active target/],
  ['shop', 'smon/closed', 'scrape', /connection refused.*Remedy: Nothing listens/s],
  ['shop', 'smon/locked', 'scrape', /401.*Remedy: The credentials are missing or wrong/s],
  ['shop', 'smon/wrong-scheme', 'scrape', /Remedy: The target speaks plain HTTP/],
  ['shop', 'promrule/failing', 'evaluation', /failing: .*duplicate series/],
])('in %s, %s breaks at %s', (where, subject, link, finding) =>
  eventually(async () => {
    const { code, text } = await ask(where, subject);
    expect(text.match(/^ +BROKEN +\S+/gm)?.map((line) => line.trim().split(/ +/)[1]) ?? text).toEqual([link]);
    expect(text).toMatch(finding);
    expect(text).not.toContain('never-shown');
    expect(code).toBe(1);
  }, 30),
);

test.each([
  ['smon/stores-nothing', /doubtful +samples [^]*the metric relabelings drop all of its 1 sample/],
  ['pmon/equal', /doubtful +samples .*have the same labels, so their series collide/],
  ['smon/merged', /doubtful +samples .*1 sample of each scrape not stored/],
  ['promrule/empty', /A0: pod="wep" leaves no series of example_answer\{job="web"\}, where pod is "web"/],
  ['promrule/empty', /A1: there is no metric example_anser; did you mean example_answer\?/],
  ['promrule/empty', /A2: tier="a" leaves no series of example_answer, where there is no label tier/],
])('%s is doubtful: %s', (subject, finding) =>
  eventually(
    async () => expect(await ask('shop', subject)).toEqual({ code: 0, text: expect.stringMatching(finding) }),
    30,
  ),
);

test('-A goes through every namespace, also as JSON', () =>
  eventually(async () => {
    let text = '';
    const args = ['-A', '--format', 'json', '--prometheus', `${namespaces.monitoring}/main`];
    expect(await doctor(args, { out: (more) => (text += more), err: () => undefined })).toBe(1);
    const find = (where: string, name: string) =>
      JSON.parse(text).find((one: any) => one.namespace === namespaces[where] && one.name === name);
    expect(find('shop', 'renamed')).toMatchObject({ kind: 'ServiceMonitor', series: 2 });
    expect(find('unwatched', 'unwatched').links).toMatchObject([{ link: 'namespace', state: 'broken' }]);
    expect(find('monitoring', 'prometheus-main').series).toBeGreaterThan(100);
  }, 60));

test('a Prometheus that cannot start is the broken link', async () => {
  const { text } = await ask('shop', 'smon/healthy', '--prometheus', `${namespaces.monitoring}/stuck`);
  expect(text).toMatch(/BROKEN +Prometheus +not ready: prometheus-stuck-0 \(Pending\)/);
});

test('a Service or a pod leads to the monitors that select it', async () => {
  const titles = async (subject: string) => (await ask('shop', subject)).text.match(/^\w+Monitor \S+(?=,)/gm);
  expect(await titles('service/locked')).toEqual([`ServiceMonitor ${namespaces.shop}/locked`]);
  expect(await titles('pod/web')).toEqual(
    expect.arrayContaining([`ServiceMonitor ${namespaces.shop}/closed`, `PodMonitor ${namespaces.shop}/healthy`]),
  );
});

test.each([
  ['shop', 'smon/helthy', 'Did you mean healthy?'],
  ['shop', 'service/absent', 'does not exist'],
  ['monitoring', 'service/prometheus-main', 'No monitor selects Service'],
])('in %s, %s has nothing to follow', async (where, subject, message) => {
  expect(await ask(where, subject)).toEqual({ code: 1, text: expect.stringContaining(message) });
});

test('the bundled command goes through a whole namespace, and shows only what is broken', async () => {
  const args = ['doctor', '-n', namespaces.shop, '--prometheus', `${namespaces.monitoring}/main`];
  await eventually(async () => {
    const { code, stdout, stderr } = await run(join(__dirname, '../../../bundles/cli.js'), args);
    expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
    expect(stdout).toMatch(/^ServiceMonitor \S+\/healthy, by .*: 1 target up$/m);
    // The two targets of "equal" write their counts, 1 and 2, to one series, so its sum is 2 or 4.
    expect(stdout).toMatch(
      /most series:\n( +([24] {2}PodMonitor \S+\/equal|2 {2}ServiceMonitor \S+\/(merged|renamed)), .*\n){3} +1 {2}\w+ \S+\/healthy, /,
    );
    expect(stdout).toMatch(/\n19 broken links.\n$/);
    expect(stdout).not.toMatch(/^ +ok /m);
  }, 60);
});

test('what a user may not read is unchecked, and not broken', async () => {
  await kubectl(['create', 'serviceaccount', 'viewer', '-n', namespaces.shop]);
  for (const where of [namespaces.shop, namespaces.monitoring]) {
    await kubectl([
      'create',
      'rolebinding',
      'viewer',
      '-n',
      where,
      '--clusterrole=view',
      `--serviceaccount=${namespaces.shop}:viewer`,
    ]);
  }
  const config = JSON.parse(await kubectl(['config', 'view', '--minify', '--flatten', '-o', 'json']));
  config.users[0].user = { token: (await kubectl(['create', 'token', 'viewer', '-n', namespaces.shop])).trim() };
  const folder = mkdtempSync(join(tmpdir(), 'doctor-'));
  writeFileSync(join(folder, 'kubeconfig'), JSON.stringify(config));
  try {
    const asViewer = (subject: string) => ask('shop', subject, '--kubeconfig', join(folder, 'kubeconfig'));
    await eventually(async () => {
      const text = expect.stringMatching(
        /unchecked +RBAC.*ok +endpoints.*may not get pods\/proxy.*could not be checked/s,
      );
      expect(await asViewer('smon/healthy')).toEqual({ code: 0, text });
    }, 30);
    expect((await asViewer('smon/wrong-port')).text).toMatch(/BROKEN +port/);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test('a monitor is loaded as soon as Prometheus has read it, before its targets are updated', async () => {
  const { url } = await PrometheusApi.ofPod(namespaces.monitoring, 'prometheus-main-0');
  const prometheus = new PrometheusApi(`${url}/prometheus`);
  // In a stream of changes, Prometheus waits seconds before it creates the next scrape pool.
  for (const name of ['new-1', 'new-2', 'new-3']) {
    await apply([monitor(name)]);
    await eventually(async () => expect((await prometheus.get('status/config')).yaml).toContain(`/${name}/0\n`));
    expect((await ask('shop', `smon/${name}`)).text).toMatch(/ok +loaded/);
  }
});

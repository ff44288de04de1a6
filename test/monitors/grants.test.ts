import { type App, Chart, Duration, JsonPatch, Testing } from 'cdk8s';
import {
  Auth,
  Checks,
  ConfigMapKey,
  DiscoveryRole,
  Namespaces,
  PermissionScope,
  PodMonitor,
  Probe,
  Prober,
  PrometheusRule,
  Rule,
  SecretKey,
  ServiceMonitor,
  Tls,
} from '../../lib';
import { deployment, elsewhere, emitted, findings, platform, service, shop } from './fixtures';

const { CLUSTER, NAMESPACES, TENANT_GRANTED } = PermissionScope;
const auth = Auth.bearer(SecretKey.named('token', 'value'));

/** `namespace account: resource[name]` for all that the chart's bindings grant. */
function granted(chart: Chart): string[] {
  const objects = Testing.synth(chart);
  expect(objects.filter(({ kind }) => kind.startsWith('Cluster'))).toEqual([]);
  const bindings = objects.filter(({ kind }) => kind === 'RoleBinding');
  return bindings.map(({ metadata, roleRef, subjects }) => {
    const role = objects.find(
      (o) => o.kind === 'Role' && o.metadata.name === roleRef.name && o.metadata.namespace === metadata.namespace,
    );
    const resources = role.rules.flatMap((rule: any) =>
      rule.resources.map((r: string) => r + (rule.resourceNames ? `[${rule.resourceNames}]` : '')),
    );
    return `${metadata.namespace} ${subjects[0].namespace}/${subjects[0].name}: ${resources.join(' ')}`;
  });
}

function grantsTo(attributes: object, props: object = {}, chart = shop()) {
  const scrapedBy = [elsewhere(chart, attributes)];
  new ServiceMonitor(chart, 'metrics', { service: service(chart), endpoints: [{ auth }], scrapedBy, ...props });
  return granted(chart);
}

const DISCOVERY = 'shop monitoring/prometheus-main: pods services endpointslices';
const SIDECAR = 'shop monitoring/prometheus-main-sidecar:';

test.each([
  ['the cluster', { permissionScope: CLUSTER }, [`${SIDECAR} secrets[token]`]],
  ['named namespaces', { permissionScope: NAMESPACES, namespaces: { names: ['shop'] } }, [`${SIDECAR} secrets[token]`]],
  ['what tenants grant', { permissionScope: TENANT_GRANTED }, [DISCOVERY, `${SIDECAR} events secrets[token]`]],
  ['unknown', {}, [DISCOVERY, `${SIDECAR} events secrets[token]`]],
  ["the namespace's Secrets", { permissionScope: CLUSTER, secretNamespaces: { names: ['shop'] } }, []],
  ["tenants' grants, under the operator", { permissionScope: TENANT_GRANTED, operatorManaged: true }, [DISCOVERY]],
])('a Prometheus whose scope is %s gets only what it lacks', (_, attributes, expected) => {
  expect(grantsTo(attributes)).toEqual(expected);
});

test('both roles are granted at once, and a monitor may choose the one that is not', () => {
  const both = { permissionScope: TENANT_GRANTED, grantedDiscoveryRoles: Object.values(DiscoveryRole) };
  expect(grantsTo(both)[0]).toBe('shop monitoring/prometheus-main: endpoints pods services endpointslices');
  expect(grantsTo({ permissionScope: CLUSTER }, { discoveryRole: DiscoveryRole.ENDPOINTS })[0]).toBe(
    'shop monitoring/prometheus-main: endpoints',
  );
});

test('discovery is granted where the targets are, and Secrets where the monitor is', () => {
  const props = {
    service: undefined,
    selector: { matchLabels: { app: 'other' } },
    targetNamespaces: Namespaces.named('a', 'b'),
    endpoints: [{ port: 'metrics', auth }],
  };
  expect(grantsTo({}, props).map((line) => line.split(':')[0])).toEqual([
    'a monitoring/prometheus-main',
    'b monitoring/prometheus-main',
    SIDECAR.slice(0, -1),
  ]);
});

test('a chart without a namespace leaves that of the grants to kubectl too', () => {
  expect(grantsTo({ permissionScope: TENANT_GRANTED }, {}, shop({ namespace: undefined }))[0]).toBe(
    DISCOVERY.replace('shop', 'undefined'),
  );
});

test('each kind grants its own needs, under a name that no other monitor has', () => {
  const chart = shop();
  const scrapedBy = [elsewhere(chart)];
  const tls = Tls.configMapCa(ConfigMapKey.named('ca', 'ca.crt'));
  new PodMonitor(chart, 'pods', { name: 'web', workload: deployment(chart), endpoints: [{ tls }], scrapedBy });
  new Probe(chart, 'probe', {
    name: 'web',
    prober: Prober.fromAddress('blackbox:9115'),
    ingressSelector: {},
    scrapedBy,
  });
  new PrometheusRule(chart, 'rules', { name: 'web', rules: [Rule.record('one', { expr: 'vector(1)' })], scrapedBy });
  expect(granted(chart)).toEqual([
    'shop monitoring/prometheus-main: pods',
    `${SIDECAR} events configmaps[ca]`,
    'shop monitoring/prometheus-main: ingresses',
    `${SIDECAR} events`,
    `${SIDECAR} events`,
  ]);
  expect(new Set(emitted(chart, 'Role').map(({ metadata }) => metadata.name)).size).toBe(5);
});

test('a Secret that a later endpoint or a patch names is granted too', () => {
  const chart = shop();
  const monitor = new ServiceMonitor(chart, 'metrics', {
    service: service(chart),
    scrapedBy: [elsewhere(chart, { permissionScope: CLUSTER })],
  });
  expect(granted(chart)).toEqual([]);
  monitor.addEndpoint({ port: 'metrics', auth });
  monitor.addEndpoint({ port: 'http' });
  monitor.apiObject.addJsonPatch(JsonPatch.add('/spec/endpoints/1/bearerTokenSecret', { name: 'patched', key: 'k' }));
  expect(granted(chart)).toEqual([`${SIDECAR} secrets[patched,token]`]);
});

test('a suppressed error does not cost the grants', () => {
  const chart = shop();
  Checks.of(chart).suppress('timeout-above-default', 'That Prometheus scrapes once a minute');
  expect(grantsTo({}, { endpoints: [{ auth, scrapeTimeout: Duration.seconds(45) }] }, chart)).toHaveLength(2);
});

test('scrapedBy adds the labels that each Prometheus selects on, and refuses a conflict', () => {
  const chart = shop({ labels: { release: 'chart' } });
  const [a, b, c] = [{ release: 'a' }, { team: 'b' }, { release: 'c' }].map((monitorLabels, i) =>
    elsewhere(chart, { name: `p${i}`, monitorLabels: monitorLabels as any }),
  );
  new ServiceMonitor(chart, 'metrics', { service: service(chart), scrapedBy: [a, b] });
  expect(emitted(chart, 'ServiceMonitor')[0].metadata.labels).toEqual({ release: 'a', team: 'b' });
  expect(() => new PrometheusRule(chart, 'rules', { scrapedBy: [a, c] })).toThrow(
    'shop/rules: scrapedBy: monitoring/p2 selects release="c", but that label is "a"',
  );
});

describe('an embedded monitor', () => {
  const embed = (props: object, alsoElsewhere = false) => {
    const chart = shop();
    const main = platform(chart, props);
    const scrapedBy = alsoElsewhere ? [elsewhere(chart, { name: 'other', permissionScope: CLUSTER })] : [];
    main.embed(new ServiceMonitor(chart, 'metrics', { service: service(chart), endpoints: [{ auth }], scrapedBy }));
    return { chart, main };
  };

  test('is no object, and still grants its Secrets and its discovery', () => {
    const { chart } = embed({ permissionScope: TENANT_GRANTED });
    expect(findings(chart)).toEqual([]);
    expect(emitted(chart, 'ServiceMonitor')).toEqual([]);
    expect(granted(chart)).toEqual([DISCOVERY, `${SIDECAR} secrets[token]`]);
  });

  test('stays an object where another Prometheus needs it', () => {
    expect(emitted(embed({}, true).chart, 'ServiceMonitor')).toHaveLength(1);
  });

  test('is checked, on every synth', () => {
    const chart = shop();
    platform(chart).embed(
      new ServiceMonitor(chart, 'metrics', { service: service(chart), endpoints: [{ port: 'metric' }] }),
    );
    const app = chart.node.root as App;
    for (let i = 0; i < 2; i++) expect(() => app.synthYaml()).toThrow('shop/metrics: endpoints[0].port');
  });

  test('gives the same bytes twice', () => {
    const app = embed({}).chart.node.root as App;
    expect(app.synthYaml()).toBe(app.synthYaml());
  });
});

test("a Prometheus of another app counts as another repo's", () => {
  const main = platform(new Chart(Testing.app(), 'other'), { permissionScope: TENANT_GRANTED });
  const chart = shop();
  new ServiceMonitor(chart, 'metrics', { service: service(chart), scrapedBy: [main] });
  expect(granted(chart)).toEqual([DISCOVERY, `${SIDECAR} events`]);
});

import {
  Auth,
  DiscoveryRole,
  MonitorKind,
  Namespaces,
  PermissionScope,
  Prometheus,
  PrometheusNodeAgent,
  type PrometheusProps,
  SecretKey,
} from '../../../lib';
import { Manifests } from '../../support/manifests';

const synth = (props: PrometheusProps) => Manifests.of((chart) => new Prometheus(chart, 'main', props));
const scrape = (props: PrometheusProps) => synth(props).permissionsOf('prometheus-main');
const sidecar = (props: PrometheusProps) =>
  synth(props)
    .permissionsOf('prometheus-main-sidecar')
    .filter((line) => !line.includes('configmaps=prometheus-main-settings'));
const listing = (where: string, ...resources: string[]) =>
  resources.map((resource) => `${where}: list,watch ${resource}`);

test('by default Prometheus only discovers, and the sidecar only reads monitors', () => {
  expect(scrape({})).toEqual(listing('cluster', 'endpointslices', 'ingresses', 'nodes', 'pods', 'services'));
  expect(sidecar({})).toEqual([
    'cluster: create,patch events',
    ...listing('cluster', 'podmonitors', 'probes', 'prometheusrules', 'scrapeconfigs', 'servicemonitors'),
    'monitoring: create serviceaccounts/token=prometheus-main',
  ]);
});

test('discovery follows the roles', () => {
  const behindServices = (props: PrometheusProps) => scrape(props).filter((line) => line.includes('endpoints'));
  expect(behindServices({ discoveryRole: DiscoveryRole.ENDPOINTS })).toEqual(listing('cluster', 'endpoints'));
  expect(behindServices({ grantedDiscoveryRoles: [DiscoveryRole.ENDPOINTS] })).toEqual(
    listing('cluster', 'endpoints', 'endpointslices'),
  );
});

test('named namespaces need no cluster-scoped object', () => {
  const props = {
    namespaces: Namespaces.named('shop').intersect(Namespaces.labelled({ a: 'b' })),
    monitorKinds: [MonitorKind.POD_MONITOR],
  };
  expect(synth(props).all.filter(({ metadata }) => !metadata.namespace)).toEqual([]);
  expect(sidecar(props).filter((line) => line.startsWith('shop'))).toEqual([
    'shop: create,patch events',
    'shop: get namespaces',
    'shop: list,watch podmonitors',
  ]);
});

test('where tenants grant, it discovers in its own namespace alone', () => {
  const props = { permissionScope: PermissionScope.TENANT_GRANTED };
  expect(scrape(props)).toEqual(listing('monitoring', 'endpointslices', 'ingresses', 'pods', 'services'));
  expect(sidecar(props)).not.toContain('cluster: create,patch events');
  expect(() => synth({ ...props, scrapeAnnotatedPods: true })).toThrow(/must list pods in the whole cluster/);
});

test('Secrets are granted by name, or by the one explicit prop', () => {
  const remoteWrite = [
    { url: 'https://metrics.example.com/push', auth: Auth.bearer(SecretKey.named('push', 'token')) },
  ];
  const secrets = (props: PrometheusProps) => sidecar(props).filter((line) => line.includes('secrets'));
  expect(secrets({ remoteWrite, additionalScrapeConfigsSecret: SecretKey.named('jobs', 'all.yaml') })).toEqual([
    'monitoring: get,list,watch secrets=jobs,push',
  ]);
  expect(secrets({ secretNamespaces: Namespaces.named('charts') })).toEqual(['charts: get,list,watch secrets']);
  expect(scrape({ remoteWrite, secretNamespaces: Namespaces.all() }).join()).not.toContain('secrets');
});

test('a node agent sees neither Services nor endpoints', () => {
  const manifests = Manifests.of(
    (chart) => new PrometheusNodeAgent(chart, 'n', { remoteWrite: [{ url: 'https://example.com' }] }),
  );
  expect(manifests.permissionsOf('prom-agent-n')).toEqual([
    'cluster: get nodes/metrics',
    ...listing('cluster', 'nodes', 'pods'),
  ]);
});

test('instances whose namespace and name join alike share no cluster-scoped name', () => {
  const manifests = Manifests.of((chart) => {
    new Prometheus(chart, 'one', { namespace: 'a-prometheus', name: 'b' });
    new Prometheus(chart, 'two', { namespace: 'a', name: 'prometheus-b' });
  });
  expect(new Set(manifests.ofKind('ClusterRole').map(({ metadata }) => metadata.name)).size).toBe(4);
});

test("only the sidecar's containers get the pod's token", () => {
  const { spec } = synth({ thanos: {}, containers: [{ name: 'proxy', image: 'proxy:1' }] }).one('StatefulSet').spec
    .template;
  const holders = [...spec.initContainers, ...spec.containers].filter(({ volumeMounts = [] }) =>
    volumeMounts.some(({ name }: any) => name === 'sidecar-token'),
  );
  expect(spec).toMatchObject({ automountServiceAccountToken: false, serviceAccountName: 'prometheus-main-sidecar' });
  expect(holders.map(({ name }) => name)).toEqual(['sidecar-init', 'sidecar']);
});

import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Cache, ENDPOINT_SLICES, KubeClient, NODES, pause, PODS, SERVICES } from '../../../lib/kube';
import { close, listen } from '../../support/servers';
import { soon, useFixture } from '../config/fixture';
import { monitoring, serviceMonitor, settingsFor } from '../config/objects';

const it = useFixture({ viewLeadMs: 5, viewRepeatMs: 50, handoverLookMs: 20 });
const ON = settingsFor({ indexedDiscovery: true });

const times = <T>(length: number, make: (i: number) => T) => Array.from({ length }, (_, i) => make(i));
const nameOf = (i: number) => `app-${`${i}`.padStart(3, '0')}`;
const monitors = (count: number) => times(count, (i) => serviceMonitor('shop', nameOf(i)));
const selecting = (name: string, selector: object, more?: object) =>
  monitoring('ServiceMonitor', 'shop', name, { selector, endpoints: [{ port: 'metrics' }], ...more });

const service = (name: string, labels: object = { app: name }, namespace = 'shop') => ({
  kind: 'Service',
  metadata: { name, namespace, labels },
});
const pod = (name: string, namespace = 'shop') => ({
  kind: 'Pod',
  metadata: { name, namespace },
  spec: { containers: [{ name: 'app', env: [{ name: 'PASSWORD', value: 'hunter2' }] }] },
});
const slice = (name: string, pods = [name], namespace = 'shop', podNamespace = namespace) => ({
  kind: 'EndpointSlice',
  metadata: { name, namespace, labels: { 'kubernetes.io/service-name': name } },
  endpoints: pods.map((each) => ({ targetRef: { kind: 'Pod', name: each, namespace: podNamespace } })),
});
const app = (name: string, labels?: object, namespace?: string) => [
  service(name, labels, namespace),
  pod(name, namespace),
  slice(name, [name], namespace),
];
const CROWD = [...monitors(25), ...times(25, (i) => app(nameOf(i))).flat()];
const FIRST_VIEW = times(3, nameOf);

const discoveryOf = (name: string) =>
  it.folders.config().scrape_configs.find((job: any) => job.job_name.includes(`/${name}/`)).kubernetes_sd_configs;
const placesOf = (name: string) => discoveryOf(name).map((one: any) => (one.api_server ? 'view' : 'API server'));
const targetReads = () => it.api.calls.filter(({ plural }) => /^(pods|services|endpointslices)$/.test(plural));

const caches: Cache<any>[] = [];
afterEach(() => caches.splice(0).forEach((cache) => cache.stop()));

/** Follows a monitor's view as Prometheus does. */
function follow(name: string, resources = [ENDPOINT_SLICES, SERVICES, PODS]) {
  const { api_server: server, authorization } = discoveryOf(name).at(-1);
  const headers = { authorization: `Bearer ${readFileSync(authorization.credentials_file)}` };
  const client = new KubeClient({
    server,
    namespace: '',
    options: async () => ({ headers }),
    refresh: () => undefined,
  });
  const lists = jest.spyOn(client, 'pages');
  const timing = { firstRetryMs: 10, longestRetryMs: 200 };
  const own = resources.map(
    (resource) => new Cache<any>(client, { resource, timing, project: (object) => object, onChange() {} }),
  );
  caches.push(...own);
  const names = () =>
    own.map((cache) =>
      cache
        .values()
        .map(({ metadata }) => metadata.name)
        .sort(),
    );
  return {
    own,
    names,
    lists,
    headers,
    server,
    holds: (...expected: string[]) => soon(() => expect(names()).toEqual(own.map(() => [...expected].sort()))),
  };
}

test('a search that is not crowded stays as it is, and nothing is watched or served for it', async () => {
  await it.boot(monitors(22), ON);
  expect(discoveryOf('app-000')).toEqual([{ role: 'endpointslice', namespaces: { names: ['shop'] } }]);
  expect(targetReads()).toEqual([]);
  await expect(fetch(`http://127.0.0.1:${it.discoveryPort}`)).rejects.toThrow();
});

test('a view has what its monitors match, from one watch for each resource, and follows changes', async () => {
  await it.boot(CROWD, ON);
  expect([placesOf('app-000'), it.prometheus.reloads, it.sidecar.metric('discovery_views')]).toEqual([['view'], 0, 9]);
  const view = follow('app-000');
  await view.holds(...FIRST_VIEW);
  expect(targetReads().filter(({ verb }) => verb === 'list')).toHaveLength(3);
  expect(JSON.stringify(view.own[2].values())).not.toContain('hunter2');

  it.api.put(service('app-020', { app: 'app-001' }));
  it.api.put(service('app-002', { app: 'none' }));
  await view.holds('app-000', 'app-001', 'app-020');

  const before = discoveryOf('app-000');
  it.api.put(selecting('app-000', { matchLabels: { app: 'app-011' } }));
  await view.holds('app-001', 'app-011', 'app-020');
  expect(discoveryOf('app-000')).toEqual(before);
});

test("a monitor's old selector is served until Prometheus has loaded the new one", async () => {
  await it.boot(CROWD, ON);
  const view = follow('app-000');
  it.prometheus.script.push('hang');
  it.api.put(selecting('app-000', { matchLabels: { app: 'app-011' } }));
  await view.holds(...FIRST_VIEW, 'app-011');
  await pause(200);
  await view.holds(...FIRST_VIEW, 'app-011');
  it.prometheus.hanging[0].end();
  await view.holds(...FIRST_VIEW.slice(1), 'app-011');
});

test('selectors match as relabelings do', async () => {
  const lacking = { matchExpressions: [{ key: 'app', operator: 'DoesNotExist' }] };
  await it.boot(
    [
      ...CROWD,
      selecting('dotted', { matchLabels: { 'a.b': 'x' } }),
      selecting('lacking', lacking),
      ...app('underscored', { a_b: 'x', app: 'u' }),
      ...app('both', { 'a.b': 'x', a_b: 'y', app: 'b' }),
      slice('orphan', []),
    ],
    ON,
  );
  await follow('dotted').holds(...times(2, nameOf), 'underscored', 'both');
  const view = follow('lacking');
  await soon(() => expect(view.names()).toEqual([['both', 'orphan'], ['both'], ['both']]));
});

test('slices wait until their pods are watched, and are sent again when a pod comes late', async () => {
  await it.boot(CROWD, ON);
  const slices = follow('app-000', [ENDPOINT_SLICES, SERVICES]);
  await soon(() => expect(slices.own[1].answered).toBe(true));
  await pause(200);
  expect(slices.own[0].answered).toBe(false);
  const pods = follow('app-000', [PODS]);
  await slices.holds(...FIRST_VIEW);

  it.api.put(slice('app-000', ['late']));
  await soon(() => expect(pods.names()[0]).not.toContain('app-000'));
  await pause(200);
  const version = () => Number(slices.own[0].get('app-000', 'shop').metadata.resourceVersion);
  it.api.put(pod('late'));
  await soon(() => expect(version()).toBeGreaterThan(Number(pods.own[0].get('late', 'shop').metadata.resourceVersion)));
});

test('after a restart, each watch goes on with no list, and learns what has gone', async () => {
  await it.boot(CROWD, ON);
  const view = follow('app-000');
  await view.holds(...FIRST_VIEW);
  for (const object of app('extra', { app: 'app-000' })) it.api.put(object);
  await view.holds(...FIRST_VIEW, 'extra');
  await pause(1000);

  await it.sidecar.stop();
  for (const object of [...app('extra'), ...app('app-001')]) it.api.remove(object);
  it.api.deny = ({ plural }) => (plural === 'pods' ? 500 : undefined);
  it.sidecar.start(ON);
  await soon(() =>
    expect(it.sidecar.metric('discovery_source_failing{resource="pods",source_namespace="shop"}')).toBe(1),
  );
  await view.holds(...FIRST_VIEW, 'extra');
  it.api.deny = () => undefined;
  await view.holds('app-000', 'app-002');
  expect([view.lists.mock.calls.length, it.prometheus.reloads]).toEqual([3, 0]);
});

describe('for Prometheus 2', () => {
  /** The names in a list, and the first event of the watch that follows it. */
  async function listAndWatch(url: string, headers: Record<string, string>) {
    const { items, metadata } = (await (await fetch(url, { headers })).json()) as any;
    const watch = await fetch(`${url}?watch=true&resourceVersion=${metadata.resourceVersion}`, { headers });
    const reader = watch.body!.getReader();
    const { type, object } = JSON.parse(Buffer.from((await reader.read()).value).toString());
    await reader.cancel();
    return [items.map((item: any) => item.metadata.name), type, object.metadata.name];
  }

  test('an empty view lists an object that makes no target', async () => {
    await it.boot(monitors(25), ON);
    const { server, headers } = follow('app-000', [SERVICES, PODS]);
    const url = `${server}/apis/discovery.k8s.io/v1/endpointslices`;
    expect(await listAndWatch(url, headers)).toEqual([['(none)'], 'DELETED', '(none)']);
  });

  test('a node that has left a view is listed once more, and then deleted', async () => {
    const attached = times(25, (i) =>
      selecting(nameOf(i), { matchLabels: { app: nameOf(i) } }, { attachMetadata: { node: true } }),
    );
    const onNode = { ...slice('app-000'), endpoints: [{ nodeName: 'node-a' }] };
    await it.boot([...attached, service('app-000'), onNode, { kind: 'Node', metadata: { name: 'node-a' } }], ON);
    const view = follow('app-000', [ENDPOINT_SLICES, SERVICES, PODS, NODES]);
    await soon(() => expect(view.names()).toEqual([['app-000'], ['app-000'], [], ['node-a']]));
    view.own[3].stop();
    await it.sidecar.stop();
    it.api.remove(onNode);
    it.sidecar.start(ON);
    const seen = await soon(() => listAndWatch(`${view.server}/api/v1/nodes`, view.headers));
    expect(seen).toEqual([['node-a'], 'DELETED', 'node-a']);
  });
});

test('a watch from a version that it cannot know is told to list again', async () => {
  await it.boot(CROWD, ON);
  const { server, headers } = follow('app-000');
  for (const version of [1, 9e15]) {
    const response = await fetch(`${server}/api/v1/pods?watch=true&resourceVersion=${version}`, { headers });
    expect(await response.json()).toMatchObject({ type: 'ERROR', object: { code: 410 } });
  }
});

test('it serves only with the token, and only the views', async () => {
  await it.boot(CROWD, ON);
  const { server, headers } = follow('app-000');
  const status = async (url: string, init?: RequestInit) => (await fetch(url, init)).status;
  expect(server).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await status(`${server}/api/v1/pods`, { headers })).toBe(200);
  expect(await status(`${server}/api/v1/pods`)).toBe(401);
  expect(await status(`${server}/api/v1/pods`, { headers: { authorization: 'Bearer guess' } })).toBe(401);
  expect(await status(`${server}/api/v1/pods`, { headers, method: 'POST' })).toBe(404);
  for (const path of ['/api/v1/secrets', '/api/v1/nodes', '/api/v1/constructor', '00/api/v1/pods'])
    expect(await status(server + path, { headers })).toBe(404);
  expect(it.folders.read('generated/prometheus.yml')).not.toContain(headers.authorization.split(' ')[1]);
  // Another address of this machine.
  await expect(fetch(server.replace('127.0.0.1', '127.0.0.2'), { headers })).rejects.toThrow();
});

test('a namespace that the scrape account may not read gives nothing, and harms no other', async () => {
  const namespaceSelector = { matchNames: ['shop', 'depot'] };
  const wide = times(25, (i) => selecting(nameOf(i), { matchLabels: { app: nameOf(i) } }, { namespaceSelector }));
  const stray = [service('app-002'), slice('app-002', ['app-001'], 'shop', 'depot')];
  await it.boot([...wide, ...app('app-000'), ...app('app-001', undefined, 'depot')], ON);
  const view = follow('app-000');
  await view.holds('app-000', 'app-001');
  it.api.deny = ({ plural, namespace }) => (plural === 'pods' && namespace === 'depot' ? 403 : undefined);
  await view.holds('app-000');
  expect(it.sidecar.metric('discovery_source_failing{resource="pods",source_namespace="depot"}')).toBe(1);
  it.api.deny = () => undefined;
  await view.holds('app-000', 'app-001');

  // Prometheus's own search of shop would not find that pod either.
  for (const object of stray) it.api.put(object);
  await soon(() =>
    expect(view.own[0].get('app-002', 'shop').endpoints).toEqual([{ targetRef: { kind: 'Pod', name: 'app-001' } }]),
  );
});

test('a search that becomes crowded keeps the API server until its view is watched, and goes back when it empties', async () => {
  await it.boot(monitors(22), ON);
  it.api.put(serviceMonitor('shop', nameOf(22)));
  await soon(() => expect(placesOf('app-000')).toEqual(['API server', 'view']));
  follow('app-000');
  await soon(() => expect(placesOf('app-000')).toEqual(['view']));
  expect(placesOf('app-010')).toEqual(['API server', 'view']);

  for (const monitor of monitors(23).slice(12)) it.api.remove(monitor);
  await it.runs(...times(12, nameOf));
  expect(placesOf('app-000')).toEqual(['view']);
  it.api.remove(monitors(12)[11]);
  await soon(() => expect(placesOf('app-000')).toEqual(['API server', 'view']));
  await soon(() => expect([placesOf('app-000'), it.sidecar.metric('discovery_views')]).toEqual([['API server'], 0]));
});

test('where its port is taken, Prometheus asks the API server', async () => {
  const other = createServer();
  await listen(other, it.discoveryPort);
  await it.boot(CROWD, ON);
  await soon(() => expect(placesOf('app-000')).toEqual(['API server']));
  expect(it.sidecar.log.join()).toContain('Cannot listen for indexed discovery');
  await close(other);
});

test('equal selectors share a view, as do all that name no value, and the API server keeps its own filters', async () => {
  const same = times(8, (i) => selecting(`same-${i}`, { matchLabels: { app: 'a' } }));
  const broad = times(8, (i) => selecting(`broad-${i}`, { matchExpressions: [{ key: `k${i}`, operator: 'Exists' }] }));
  const filtered = selecting('filtered', { matchLabels: { app: 'a' } }, { selectorMechanism: 'RoleSelector' });
  await it.boot([...monitors(25), ...same, ...broad, filtered], ON);
  const views = (objects: any[]) =>
    new Set(objects.map(({ metadata }) => discoveryOf(metadata.name)[0].api_server)).size;
  expect([views(same), views(broad), it.sidecar.metric('discovery_views')]).toEqual([1, 1, 10]);
  expect(placesOf('filtered')).toEqual(['API server']);
});

test.each([
  [192, 64],
  [320, 64],
  [640, 80],
])('the views of a large search hold more monitors: %i get %i', async (count, views) => {
  await it.boot(monitors(count), ON);
  expect(it.sidecar.metric('discovery_views')).toBe(views);
});

test.each([
  [22, false, 0, undefined],
  [99, false, 99, undefined],
  [100, false, 100, 100],
  [100, true, 0, undefined],
])(
  'with %i monitors and indexedDiscovery %s, it counts %i as crowded',
  async (count, indexedDiscovery, crowded, advised) => {
    await it.boot(monitors(count), settingsFor({ indexedDiscovery }));
    expect(it.sidecar.metric('discovery_crowded_monitors')).toBe(crowded);
    expect((await it.sidecar.status()).crowdedMonitors).toBe(advised);
  },
);

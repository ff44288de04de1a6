import { compileObject, createContext } from '../../lib/compiler';
import {
  configOf,
  findings,
  fragmentOf,
  jobOf,
  manifest,
  podMonitor,
  probe,
  scrapeConfig,
  scraper,
  serviceMonitor,
} from './support/compiling';

const searchOf = (...args: Parameters<typeof jobOf>) => jobOf(...args).kubernetes_sd_configs[0];
const looking = (namespaceSelector: object) => serviceMonitor({}, { namespaceSelector });
const needsOf = (object: unknown, by = scraper()) =>
  fragmentOf(object, by).needs.map(({ resource, namespaces }) => `${resource} ${namespaces}`);

describe('namespaces', () => {
  const scoped = scraper({}, { scope: ['shop', 'bank'] });

  test('equal searches give equal blocks, so that Prometheus shares its watches', () => {
    expect(searchOf(looking({ matchNames: ['b', 'a', 'b'] }))).toEqual(searchOf(looking({ matchNames: ['a', 'b'] })));
    expect(searchOf(serviceMonitor({}, { attachMetadata: { node: false } }))).toEqual(
      searchOf(looking({ matchNames: ['shop'] })),
    );
  });

  test('any beats names, and ignoreNamespaceSelectors beats any', () => {
    const monitor = looking({ any: true, matchNames: ['a'] });
    expect(searchOf(monitor)).toEqual({ role: 'endpointslice' });
    expect(searchOf(monitor, scraper({ ignoreNamespaceSelectors: true })).namespaces.names).toEqual(['shop']);
  });

  test('the scope narrows every kind', () => {
    const ingress = probe({ targets: { ingress: { namespaceSelector: { any: true } } } });
    for (const object of [looking({ any: true }), ingress, scrapeConfig({ kubernetesSDConfigs: [{ role: 'Pod' }] })]) {
      expect(searchOf(object, scoped).namespaces.names).toEqual(['bank', 'shop']);
    }
  });

  test('namespaces outside the scope are reported', () => {
    const monitor = looking({ matchNames: ['shop', 'zoo'] });
    expect(searchOf(monitor, scoped).namespaces.names).toEqual(['shop']);
    expect(findings(fragmentOf(monitor, scoped))).toEqual(['warning outside-scope spec.namespaceSelector']);
  });

  test('none never becomes all', () => {
    expect(findings(fragmentOf(looking({ matchNames: ['zoo'] }), scoped))).toEqual([
      'error outside-scope spec.namespaceSelector',
    ]);
    expect(fragmentOf(looking({ any: true }), scraper({}, { scope: [] })).rejected).toBe(true);
    expect(findings(fragmentOf(looking({ matchNames: [''] })))).toEqual([
      'error invalid-namespace spec.namespaceSelector',
    ]);
    expect(searchOf(looking({ matchNames: [] })).namespaces.names).toEqual(['shop']);
  });

  test("another cluster's namespaces are left alone", () => {
    const remote = scrapeConfig({ kubernetesSDConfigs: [{ role: 'Pod', apiServer: 'https://other.test' }] });
    expect(searchOf(remote, scoped)).toEqual({ role: 'pod', api_server: 'https://other.test' });
    expect(needsOf(remote, scoped)).toEqual([]);
  });
});

test('a fragment lists the permissions that its discovery needs', () => {
  expect(needsOf(serviceMonitor())).toEqual(['endpointslices shop', 'services shop', 'pods shop']);
  expect(needsOf(serviceMonitor({}, { serviceDiscoveryRole: 'Endpoints' }))[0]).toBe('endpoints shop');
  expect(needsOf(podMonitor({}, { attachMetadata: { node: true }, namespaceSelector: { any: true } }))).toEqual([
    'pods all',
    'nodes all',
  ]);
  expect(needsOf(probe({ targets: { ingress: {} } }))).toEqual(['ingresses shop']);
  expect(needsOf(scrapeConfig({ kubernetesSDConfigs: [{ role: 'Node' }] }), scraper({}, { scope: ['shop'] }))).toEqual([
    'nodes all',
  ]);
  expect(needsOf(probe())).toEqual([]);
});

describe('meta labels', () => {
  const META = '__meta_kubernetes_';
  const lastRule = (rule: object, spec = {}) =>
    jobOf(serviceMonitor({ relabelings: [rule] }, spec)).relabel_configs.at(-1);
  const reading = (...names: string[]) => ({ action: 'keep', sourceLabels: names.map((name) => META + name) });

  test.each([
    ['endpoint_node_name', 'endpointslice_endpoint_node_name'],
    ['endpoint_hostname', 'endpointslice_endpoint_hostname'],
    ['endpoint_ready', 'endpointslice_endpoint_conditions_ready'],
    ['endpoint_port_name', 'endpointslice_port_name'],
    ['endpoint_port_protocol', 'endpointslice_port_protocol'],
    ['endpoint_address_target_kind', 'endpointslice_address_target_kind'],
    ['endpoint_address_target_name', 'endpointslice_address_target_name'],
    ['endpoints_name', 'service_name'],
    ['endpoints_label_app', 'endpointslice_label_app'],
  ])('%s becomes %s under the slice role only', (old, current) => {
    expect(lastRule(reading(old)).source_labels).toEqual([META + current]);
    expect(lastRule(reading(old), { serviceDiscoveryRole: 'Endpoints' }).source_labels).toEqual([META + old]);
  });

  test('a labelmap is translated, and a value is not', () => {
    const regex = `${META}endpoints_label_(.+)`;
    expect(lastRule({ action: 'labelmap', regex }).regex).toBe(`${META}endpointslice_label_(.+)`);
    expect(lastRule({ action: 'keep', regex }).regex).toBe(regex);
  });

  test('a rule that serves both roles is kept', () => {
    const rule = reading('endpoint_node_name', 'endpointslice_endpoint_node_name');
    expect(lastRule(rule).source_labels).toEqual(rule.sourceLabels);
  });

  test('a name without a translation draws a warning', () => {
    const vague = serviceMonitor({ relabelings: [{ action: 'labelmap', regex: `${META}endpoint_(.+)` }] });
    expect(findings(fragmentOf(vague))).toEqual(['warning label-of-other-role spec.endpoints[0].relabelings[0].regex']);
    const modern = serviceMonitor(
      { relabelings: [reading('endpointslice_name')] },
      { serviceDiscoveryRole: 'Endpoints' },
    );
    expect(findings(fragmentOf(modern))).toEqual([
      'warning label-of-other-role spec.endpoints[0].relabelings[0].sourceLabels',
    ]);
  });
});

describe('a node agent', () => {
  const agent = scraper({ shards: 3 }, { kind: 'node-agent' });
  const pod = { nodeName: 'n1' };
  const embedded = (object: unknown) => compileObject(object, createContext(agent, pod), { embedded: true });

  test('finds the pods of its node, with one selector, and does not shard them', () => {
    const monitor = podMonitor({}, { selectorMechanism: 'RoleSelector', selector: { matchLabels: { app: 'web' } } });
    expect(searchOf(monitor, agent, pod).selectors).toEqual([
      { role: 'pod', label: 'app=web', field: 'spec.nodeName=n1' },
    ]);
    expect(JSON.stringify(jobOf(monitor, agent, pod))).not.toContain('hashmod');
  });

  test('finds its own node through an embedded ScrapeConfig', () => {
    const kubelet = manifest('ScrapeConfig', {
      kubernetesSDConfigs: [{ role: 'Node', selectors: [{ role: 'Node', field: 'a=b' }] }],
    });
    expect(JSON.parse(embedded(kubelet).entries[0].join('')).kubernetes_sd_configs).toEqual([
      { role: 'node', selectors: [{ role: 'node', field: 'a=b,metadata.name=n1' }] },
    ]);
    expect(findings(fragmentOf(kubelet, agent))).toEqual(['error unsupported-kind']);
  });

  test('scrapes the kubelet of its node, where asked to', () => {
    const jobs = configOf([], { ...agent, scrapeKubelet: true }, pod).scrape_configs;
    expect(jobs.map((job: any) => `${job.job_name} ${job.metrics_path}`)).toContain('kubelet/1 /metrics/cadvisor');
    for (const job of jobs) {
      expect(job.kubernetes_sd_configs).toEqual([
        { role: 'node', selectors: [{ role: 'node', field: 'metadata.name=n1' }] },
      ]);
    }
  });

  test('refuses whatever every node would scrape alike', () => {
    const services = manifest('ScrapeConfig', { kubernetesSDConfigs: [{ role: 'Service' }] });
    for (const object of [serviceMonitor(), probe(), scrapeConfig(), services, manifest('PrometheusRule', {})]) {
      expect(embedded(object).diagnostics).toMatchObject([{ severity: 'error', code: 'unsupported-kind' }]);
    }
  });
});

import { compile } from '../../lib/compiler';
import { findings, manifest, probe, secretKey, serviceMonitor } from './support/compiling';

const prometheus = (spec: object, name = 'main', kind = 'Prometheus') => ({
  apiVersion: 'monitoring.coreos.com/v1',
  kind,
  metadata: { name, namespace: 'monitoring' },
  spec,
});
const namespace = (labels: object) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels } });
const jobNames = ({ files }: ReturnType<typeof compile>) =>
  (JSON.parse(files['prometheus.yml']).scrape_configs ?? []).map((job: any) => job.job_name);

test('without a Prometheus everything is selected and trusted, and other kinds are passed over', () => {
  const foreign = { apiVersion: 'azmonitoring.coreos.com/v1', kind: 'Probe', metadata: { name: 'a' } };
  const result = compile([serviceMonitor({ bearerTokenFile: '/token' }), foreign, { kind: 'Service' }, null]);
  expect([jobNames(result), result.diagnostics]).toEqual([['serviceMonitor/shop/web/0'], []]);
});

test('without a Prometheus a scrape class is unknown, not wrong', () => {
  expect(findings(compile([probe({ scrapeClass: 'mesh' })]))).toEqual([
    'warning unknown-scrape-class spec.scrapeClass',
  ]);
});

test('a bad object leaves the rest, with its rule files and a placeholder for each credential', () => {
  const result = compile([
    serviceMonitor({ port: '(' }),
    probe({ bearerTokenSecret: secretKey('token') }),
    manifest('PrometheusRule', {}),
  ]);
  expect(jobNames(result)).toEqual(['probe/shop/web']);
  expect(Object.keys(result.files).sort()).toEqual([
    'prometheus.yml',
    'rules/shop_web.yml',
    'secrets/secret_shop_login_token',
  ]);
});

test.each([
  [[namespace({ observe: 'yes' })], 1, []],
  [[namespace({})], 0, ['warning not-selected']],
  [[], 1, ['warning selection-unknown']],
])("a Prometheus in the input selects by the input's namespaces: %#", (namespaces, jobs, expected) => {
  const main = prometheus({ probeSelector: {}, probeNamespaceSelector: { matchLabels: { observe: 'yes' } } });
  const result = compile([main, probe(), ...namespaces]);
  expect([jobNames(result).length, findings(result)]).toEqual([jobs, expected]);
});

test('matchNames in the namespace selector of a Prometheus is refused, and selects nothing', () => {
  const result = compile([
    prometheus({ probeSelector: {}, probeNamespaceSelector: { matchNames: ['bank'] } }),
    probe(),
  ]);
  expect(findings(result)).toContainEqual(expect.stringMatching(/^error .* spec.probeNamespaceSelector.matchNames/));
  expect(jobNames(result)).toEqual([]);
});

test('the file guard of a Prometheus holds', () => {
  const main = prometheus({
    serviceMonitorSelector: {},
    serviceMonitorNamespaceSelector: {},
    arbitraryFSAccessThroughSMs: { deny: true },
  });
  expect(findings(compile([main, serviceMonitor({ bearerTokenFile: '/token' })]))).toEqual([
    'error untrusted-file spec.endpoints[0].bearerTokenFile',
  ]);
});

test('of several Prometheuses one is compiled, and the others are named', () => {
  const input = [prometheus({ scrapeInterval: '2s' }, 'b'), prometheus({ scrapeInterval: '1s' }, 'a')];
  const intervalOf = (options = {}) =>
    JSON.parse(compile(input, options).files['prometheus.yml']).global.scrape_interval;
  expect([intervalOf(), intervalOf({ prometheus: 'monitoring/b' })]).toEqual(['1s', '2s']);
  expect(compile(input).diagnostics).toMatchObject([{ name: 'b', code: 'several-prometheuses' }]);
  expect(findings(compile(input, { prometheus: 'c' }))).toEqual(['error unknown-prometheus']);
});

test('equal copies count once, and differing ones not at all', () => {
  expect(jobNames(compile([probe(), probe()]))).toEqual(['probe/shop/web']);
  const clash = compile([probe(), probe({ module: 'tcp' })]);
  expect([jobNames(clash), findings(clash)]).toEqual([[], ['error duplicate-name']]);
});

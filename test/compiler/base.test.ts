import { compileAdditionalJobs, compileBase, createContext, renderConfig } from '../../lib/compiler';
import { configOf, findings, scraper, secretKey } from './support/compiling';

const baseOf = (...args: Parameters<typeof scraper>) => compileBase(createContext(scraper(...args)));
const url = 'https://store.test/push';

test('external labels name the instance and the pod', () => {
  const { global } = configOf([], scraper({ externalLabels: { cluster: 'east' } }), { podName: 'prometheus-main-1' });
  expect(global.external_labels).toEqual({
    cluster: 'east',
    prometheus: 'monitoring/main',
    prometheus_replica: 'prometheus-main-1',
  });
});

test.each([
  [{ version: '3.5.3' }, 'cost$$tier'],
  [{ version: '2.53.0' }, 'cost$tier'],
  [{ version: '2.53.0', enableFeatures: ['expand-external-labels'] }, 'cost$$tier'],
])('a dollar sign in an external label is escaped where Prometheus expands it: %j', (spec, written) => {
  expect(configOf([], scraper({ ...spec, externalLabels: { plan: 'cost$tier' } })).global.external_labels.plan).toBe(
    written,
  );
});

test('retention is in the configuration from 3.11', () => {
  expect(configOf([], scraper({ version: '3.10.0', retention: '5d' })).storage).toBeUndefined();
  expect(configOf([], scraper({ version: '3.11.0', retention: '5d' })).storage.tsdb.retention).toEqual({ time: '5d' });
  expect(configOf([], scraper({ version: '3.11.0', retentionSize: '1GB' })).storage.tsdb.retention).toEqual({
    size: '1GB',
  });
  expect(configOf([], scraper({ version: '3.11.0' }, { kind: 'agent' })).storage).toBeUndefined();
});

test('an agent gets nothing that it would refuse to load', () => {
  const spec = {
    remoteWrite: [{ url }],
    remoteRead: [{ url }],
    alerting: { alertmanagers: [{ name: 'a', port: 'web' }] },
  };
  expect(Object.keys(configOf([], scraper(spec, { kind: 'agent' })))).toEqual(['global', 'remote_write']);
  expect(findings(baseOf(spec, { kind: 'agent' }))).toEqual([
    'warning ignored-field spec.alerting',
    'warning ignored-field spec.remoteRead',
  ]);
});

test('the settings render without any reference, and each remote is a fragment of its own', () => {
  const base = baseOf({
    remoteWrite: [{ url, authorization: { credentials: secretKey('token') } }, { url: `${url}/2` }],
  });
  expect(base.fragments.map(({ references }) => references.length)).toEqual([1, 0]);
  const resolve = jest.fn();
  expect(JSON.parse(renderConfig(base, [base.fragments[1]], resolve)).remote_write).toEqual([{ url: `${url}/2` }]);
  expect(resolve).not.toHaveBeenCalled();
});

test('an Alertmanager needs discovery in its own namespace', () => {
  const [{ needs }] = baseOf({
    alerting: { alertmanagers: [{ name: 'a', namespace: 'alerts', port: 'web' }] },
  }).fragments;
  expect(needs.map(({ resource, namespaces }) => `${resource} ${namespaces}`)).toEqual([
    'endpointslices alerts',
    'services alerts',
    'pods alerts',
  ]);
});

test.each([
  [{ version: '2.45.0' }, 'unsupported-version spec.version'],
  [{ scrapeTimeout: '1m' }, 'timeout-above-interval spec.scrapeTimeout'],
  [{ scrapeInterval: 30 }, 'invalid-duration spec.scrapeInterval'],
  [{ version: '2.53.0', externalLabels: { 'a-b': 'c' } }, 'invalid-label-name spec.externalLabels.a-b'],
  [
    { probeSelector: { matchExpressions: [{ key: 'a', operator: 'In' }] } },
    'invalid-selector spec.probeSelector.matchExpressions[0].values',
  ],
  [{ remoteWrite: [{ url }, { url }] }, 'duplicate-name spec.remoteWrite[1]'],
  [
    { remoteWrite: [{ url, headers: { Authorization: 'a' } }] },
    'invalid-value spec.remoteWrite[0].headers.Authorization',
  ],
  [{ remoteWrite: [{ url, sigv4: {}, bearerToken: 'a' }] }, 'conflicting-fields spec.remoteWrite[0].sigv4'],
  [{ remoteWrite: [{ url, azureAd: {} }] }, 'missing-field spec.remoteWrite[0].azureAd'],
  [{ otlp: { ignoreResourceAttributes: ['a'] } }, 'conflicting-fields spec.otlp.ignoreResourceAttributes'],
  [
    {
      scrapeClasses: [
        { name: 'a', default: true },
        { name: 'b', default: true },
      ],
    },
    'conflicting-fields spec.scrapeClasses[1].default',
  ],
  [
    { scrapeClasses: [{ name: 'a', relabelings: [{ action: 'keep', regex: '(' }] }] },
    'invalid-regex spec.scrapeClasses[0].relabelings[0].regex',
  ],
])('reports %j', (spec, error) => {
  expect(findings(baseOf(spec))).toEqual([`error ${error}`]);
});

test('a bad setting costs no other', () => {
  expect(
    configOf([], scraper({ scrapeInterval: '5s', scrapeTimeout: '1m', sampleLimit: 'many', targetLimit: 3 })).global,
  ).toEqual({
    scrape_interval: '5s',
    evaluation_interval: '30s',
    target_limit: 3,
    external_labels: expect.anything(),
  });
});

describe('additional jobs', () => {
  const fromSecret = (jobs: unknown) =>
    compileAdditionalJobs(jobs, createContext(scraper({}, { additionalJobs: [{ job_name: 'inline' }] })));

  test('are passed on as written', () => {
    const job = {
      job_name: 'a',
      future_field: { x: ['$(SHARD)'] },
      relabel_configs: [{ action: 'keep', regex: true }],
    };
    expect(configOf([], scraper({}, { additionalJobs: [job] })).scrape_configs).toEqual([job]);
  });

  test.each([
    [{ job_name: 'inline' }, 'duplicate-name .job_name'],
    [{ job_name: 'good' }, 'duplicate-name .job_name'],
    [{ job_name: 'probe/shop/web' }, 'duplicate-name .job_name'],
    [{}, 'missing-field .job_name'],
    ['text', 'wrong-type '],
    [{ job_name: 'a', scrape_timeout: '1m' }, 'timeout-above-default .scrape_timeout'],
    [{ job_name: 'a', relabel_configs: [{ action: 'keep', regex: '(' }] }, 'invalid-regex .relabel_configs[0].regex'],
    [
      { job_name: 'a', relabel_configs: [{ source_labels: ['a'] }] },
      'invalid-relabeling .relabel_configs[0].target_label',
    ],
    [
      { job_name: 'a', metric_relabel_configs: [{ action: 'keep', sourceLabels: ['a'] }] },
      'invalid-relabeling .metric_relabel_configs[0].sourceLabels',
    ],
  ])('%j is rejected alone', (job, error) => {
    const [good, bad] = fromSecret([{ job_name: 'good' }, job]);
    expect(good.jobNames).toEqual(['good']);
    expect(findings(bad)).toEqual([`error ${error.replace(' ', ' spec.additionalScrapeConfigs[1]')}`]);
  });

  test('a Secret may be empty, but must hold a list', () => {
    expect(fromSecret(null)).toEqual([]);
    expect(fromSecret({ scrape_configs: [] }).flatMap(findings)).toEqual([
      'error wrong-type spec.additionalScrapeConfigs',
    ]);
  });

  test('say which permissions they need', () => {
    const [{ needs }] = fromSecret([
      { job_name: 'a', kubernetes_sd_configs: [{ role: 'pod', namespaces: { names: ['a'] } }] },
    ]);
    expect(needs).toMatchObject([{ resource: 'pods', namespaces: ['a'] }]);
  });
});

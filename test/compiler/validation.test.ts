import {
  findings,
  fragmentOf,
  jobOf,
  manifest,
  podMonitor,
  probe,
  scrapeConfig,
  scraper,
  secretKey,
  serviceMonitor,
} from './support/compiling';
import { VERDICTS } from './support/verdicts';

const errorsOf = (object: unknown, by = scraper()) =>
  findings(fragmentOf(object, by)).filter((line) => line.startsWith('error'));

test.each(VERDICTS.map(([title, object, error]) => ({ title, object, error })))('$title', ({ object, error }) => {
  expect(errorsOf(object)).toEqual(error ? [`error ${error}`] : []);
});

test('a port number in place of a name is refused, with the remedy', () => {
  const [problem] = fragmentOf(serviceMonitor({ port: 9102 })).diagnostics;
  expect(problem).toMatchObject({
    kind: 'ServiceMonitor',
    namespace: 'shop',
    name: 'web',
    path: 'spec.endpoints[0].port',
  });
  expect(problem.message).toContain('targetPort: 9102');
});

test('an unknown action and a key in snake case are refused', () => {
  expect(fragmentOf(serviceMonitor({ relabelings: [{ action: 'remove', regex: 'tmp' }] })).rejected).toBe(true);
  expect(
    findings(fragmentOf(serviceMonitor({ relabelings: [{ sourceLabels: ['zone'], target_label: 'az' }] }))),
  ).toEqual([
    'warning unknown-field spec.endpoints[0].relabelings[0].target_label',
    'error invalid-relabeling spec.endpoints[0].relabelings[0].targetLabel',
  ]);
});

test('one bad endpoint rejects the whole object, which then asks for nothing', () => {
  const endpoints = [{ port: 'a', bearerTokenSecret: secretKey('token') }, { port: '(' }];
  expect(fragmentOf(serviceMonitor({}, { endpoints }))).toMatchObject({
    rejected: true,
    entries: [],
    references: [],
    needs: [],
  });
});

test('a fault that all endpoints share is reported once', () => {
  const spec = { endpoints: [{ port: 'a' }, { port: 'b' }], selector: { matchLabels: { app: 'a b' } } };
  expect(findings(fragmentOf(serviceMonitor({}, spec)))).toEqual([
    'error invalid-selector spec.selector.matchLabels.app',
  ]);
});

test('a bad rule rejects its file', () => {
  const fragment = fragmentOf(
    manifest('PrometheusRule', { groups: [{ name: 'a', rules: [{ alert: 'A', expr: 'sum(up' }] }] }),
  );
  expect(fragment).toMatchObject({
    rejected: true,
    ruleFile: undefined,
    diagnostics: [{ path: 'spec.groups[0].rules[0].expr' }],
  });
});

test('a short interval does not take the global timeout', () => {
  expect(jobOf(serviceMonitor({ interval: '5s' }), scraper({ scrapeTimeout: '10s' }))).not.toHaveProperty(
    'scrape_timeout',
  );
});

test.each([
  [probe({ prober: { url: 'http://blackbox:9115' } }), 'invalid-url spec.prober.url'],
  [probe({ prober: { url: 'blackbox:99999' } }), 'invalid-url spec.prober.url'],
  [
    scrapeConfig({ kubernetesSDConfigs: [{ role: 'Pod', enableHTTP2: false }] }),
    'missing-field spec.kubernetesSDConfigs[0].enableHTTP2',
  ],
  [probe({ prober: undefined }), 'missing-field spec.prober'],
  [probe({ targets: {} }), 'missing-field spec.targets'],
  [
    scrapeConfig({ staticConfigs: [{ targets: ['https://a.test/x'] }] }),
    'invalid-url spec.staticConfigs[0].targets[0]',
  ],
  [
    scrapeConfig({ ec2SDConfigs: [{ region: 'a', accessKey: secretKey('a') }] }),
    'missing-field spec.ec2SDConfigs[0].secretKey',
  ],
  [
    scrapeConfig({
      consulSDConfigs: [{ server: 'a', tokenRef: secretKey('a'), authorization: { credentials: secretKey('b') } }],
    }),
    'conflicting-fields spec.consulSDConfigs[0].authorization',
  ],
  [probe({ bearerTokenSecret: { name: '../x', key: 'a' } }), 'invalid-reference spec.bearerTokenSecret'],
  [probe({ bearerTokenSecret: { name: 'x', key: '../a' } }), 'invalid-reference spec.bearerTokenSecret'],
  [probe({ basicAuth: { username: secretKey('a') } }), 'invalid-reference spec.basicAuth.password'],
  [probe({ scrapeClass: 'mesh' }), 'unknown-scrape-class spec.scrapeClass'],
  [probe({ nativeHistogramMinBucketFactor: '1e999' }), 'invalid-value spec.nativeHistogramMinBucketFactor'],
  [
    scrapeConfig({ nameValidationScheme: 'Legacy', nameEscapingScheme: 'AllowUTF8' }),
    'conflicting-fields spec.nameEscapingScheme',
  ],
])('refuses what cannot work: %#', (object, error) => {
  expect(errorsOf(object)).toEqual([`error ${error}`]);
});

test.each(['blackbox', 'blackbox.shop.svc:9115', '192.0.2.1:80', '[2001:db8::1]:9115'])(
  'the prober %s is an address',
  (url) => {
    expect(errorsOf(probe({ prober: { url } }))).toEqual([]);
  },
);

test('a URL is a target where a rule replaces the address', () => {
  const relabelings = [{ targetLabel: '__address__', replacement: 'exporter:9115' }];
  expect(errorsOf(scrapeConfig({ staticConfigs: [{ targets: ['https://a.test/x'] }], relabelings }))).toEqual([]);
});

test('a message does not show the password of a URL', () => {
  const [{ message }] = fragmentOf(serviceMonitor({ proxyUrl: 'http://user:hunter2@proxy:port' })).diagnostics;
  expect(message).not.toContain('hunter2');
});

test.each([
  [serviceMonitor({ targetPort: 80 }), 'ignored-field spec.endpoints[0].targetPort'],
  [probe({ targets: { staticConfig: { static: ['a'] }, ingress: {} } }), 'ignored-field spec.targets.ingress'],
  [podMonitor({}, { podMetricsEndpoints: [] }), 'no-endpoints spec.podMetricsEndpoints'],
  [scrapeConfig({ staticConfigs: [] }), 'no-endpoints spec'],
  [scrapeConfig({ relabelings: [{ action: 'keep', regex: '$(SHARD)' }] }), 'shard-variable spec.relabelings[0].regex'],
])('warns of what has no effect: %#', (object, warning) => {
  expect(findings(fragmentOf(object))).toEqual([`warning ${warning}`]);
});

describe('versions', () => {
  const old = scraper({ version: '2.53.0' });

  test('a field that Prometheus lacks is left out with a warning', () => {
    const monitor = podMonitor({}, { fallbackScrapeProtocol: 'PrometheusText0.0.4' });
    expect(jobOf(monitor).fallback_scrape_protocol).toBe('PrometheusText0.0.4');
    expect(jobOf(monitor, old)).not.toHaveProperty('fallback_scrape_protocol');
    expect(fragmentOf(monitor, old).diagnostics).toMatchObject([
      { severity: 'warning', code: 'unsupported-field', message: expect.stringMatching(/3\.0\.0.*2\.53\.0/) },
    ]);
  });

  test('a filter that Prometheus lacks is an error, since more would be scraped', () => {
    const config = scrapeConfig({ consulSDConfigs: [{ server: 'consul:8500', filter: 'a' }] });
    expect(errorsOf(config, old)).toEqual(['error unsupported-field spec.consulSDConfigs[0].filter']);
  });

  test('the running version outranks that of the spec', () => {
    const monitor = podMonitor({}, { scrapeClassicHistograms: true });
    expect(jobOf(monitor, scraper({ version: '3.5.3' }), { version: '2.53.1' }).scrape_classic_histograms).toBe(true);
    expect(jobOf(monitor, old, { version: '3.5.3' }).always_scrape_classic_histograms).toBe(true);
  });

  test('label names beyond ASCII words need Prometheus 3', () => {
    const monitor = serviceMonitor({ relabelings: [{ targetLabel: 'service.name', replacement: 'a' }] });
    expect(errorsOf(monitor)).toEqual([]);
    expect(errorsOf(monitor, old)).toEqual(['error invalid-label-name spec.endpoints[0].relabelings[0].targetLabel']);
  });
});

import { compileObject, createContext } from '../../lib/compiler';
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

const TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';
const proxyUrl = 'http://proxy.test';

describe('trust', () => {
  test.each([
    [serviceMonitor({ bearerTokenFile: TOKEN }), 'untrusted-file spec.endpoints[0].bearerTokenFile'],
    [serviceMonitor({ tlsConfig: { caFile: '/ca' } }), 'untrusted-file spec.endpoints[0].tlsConfig.caFile'],
    [scrapeConfig({ fileSDConfigs: [{ files: ['/a.json'] }] }), 'untrusted-file spec.fileSDConfigs[0].files[0]'],
    [
      scrapeConfig({ dockerSDConfigs: [{ host: 'unix:///run/a.sock' }] }),
      'untrusted-file spec.dockerSDConfigs[0].host',
    ],
    [
      scrapeConfig({ ec2SDConfigs: [{ region: 'a', proxyUrl }] }),
      'untrusted-credentials spec.ec2SDConfigs[0].proxyUrl',
    ],
    [
      scrapeConfig({ lightSailSDConfigs: [{ endpoint: 'https://a.test' }] }),
      'untrusted-credentials spec.lightSailSDConfigs[0].endpoint',
    ],
    [
      scrapeConfig({ azureSDConfigs: [{ subscriptionID: 'a', authenticationMethod: 'SDK', proxyUrl }] }),
      'untrusted-credentials spec.azureSDConfigs[0].proxyUrl',
    ],
  ])('only a trusted or embedded object may use what the pod holds: %#', (object, error) => {
    expect(findings(fragmentOf(object))).toEqual([`error ${error}`]);
    expect(findings(fragmentOf(object, scraper({}, { trustedNamespaces: ['shop'] })))).toEqual([]);
    expect(findings(compileObject(object, createContext(scraper()), { embedded: true }))).toEqual([]);
  });

  test('a field of another kind does not open a way to files', () => {
    const monitor = podMonitor({
      bearerTokenFile: TOKEN,
      authorization: { credentials: secretKey('a'), credentialsFile: TOKEN },
    });
    expect(JSON.stringify(jobOf(monitor))).not.toContain(TOKEN);
  });

  test("a tenant may use its own cloud keys anywhere, and the pod's identity at the cloud's own address", () => {
    const keys = { accessKey: secretKey('a'), secretKey: secretKey('b') };
    expect(findings(fragmentOf(scrapeConfig({ ec2SDConfigs: [{ ...keys, proxyUrl }, { region: 'a' }] })))).toEqual([]);
  });

  test("a scrape class does not lend the pod's token to a tenant", () => {
    const by = scraper({ scrapeClasses: [{ name: 'api', authorization: { credentialsFile: TOKEN } }] });
    expect(findings(fragmentOf(probe({ scrapeClass: 'api' }), by))).toEqual([
      'error untrusted-credentials spec.scrapeClass',
    ]);
  });
});

describe('scrape classes', () => {
  const by = scraper({
    scrapeClasses: [
      { name: 'mesh', tlsConfig: { caFile: '/mesh/ca', certFile: '/mesh/cert', keyFile: '/mesh/key' } },
      { name: 'usual', default: true, authorization: { credentials: secretKey('token') } },
    ],
  });

  test("a class's Secrets are those of the Prometheus's namespace", () => {
    expect(jobOf(probe(), by).authorization).toEqual({
      type: 'Bearer',
      credentials_file: 'file:monitoring/login/token',
    });
  });

  test("a monitor's own settings win", () => {
    const own = jobOf(probe({ bearerTokenSecret: secretKey('mine') }), by);
    expect([own.authorization, own.bearer_token_file]).toEqual([undefined, 'file:shop/login/mine']);
    expect(
      jobOf(probe({ scrapeClass: 'mesh', tlsConfig: { ca: { configMap: secretKey('ca') } } }), by).tls_config,
    ).toEqual({
      ca_file: 'file:shop/login/ca',
      cert_file: '/mesh/cert',
      key_file: '/mesh/key',
    });
  });
});

describe('enforcement', () => {
  const enforcing = (spec = {}) => scraper({ enforcedNamespaceLabel: 'tenant', ...spec });
  const LABEL = { target_label: 'tenant', replacement: 'shop' };
  const rules = manifest('PrometheusRule', { groups: [{ name: 'a', rules: [{ record: 'a', expr: 'up' }] }] });

  test.each([serviceMonitor(), podMonitor(), probe(), scrapeConfig()])('has the last word on a $kind', (object) => {
    const job = jobOf(object, enforcing());
    expect([job.relabel_configs.at(-1), job.metric_relabel_configs.at(-1)]).toEqual([LABEL, LABEL]);
  });

  test('reaches embedded rules', () => {
    const { ruleFile } = compileObject(rules, createContext(enforcing()), { embedded: true });
    expect(JSON.parse(ruleFile!.content).groups[0].rules[0]).toMatchObject({
      expr: 'up{tenant="shop"}',
      labels: { tenant: 'shop' },
    });
  });

  test.each([
    [{ resource: 'probes', namespace: 'shop' }, false],
    [{ resource: 'probes', namespace: 'shop', name: 'web' }, false],
    [{ resource: 'probes', namespace: 'shop', name: 'other' }, true],
    [{ resource: 'probes', namespace: 'bank' }, true],
    [{ resource: 'podmonitors', namespace: 'shop' }, true],
  ])('with the exemption %j: %s', (exemption, enforced) => {
    expect('metric_relabel_configs' in jobOf(probe(), enforcing({ excludedFromEnforcement: [exemption] }))).toBe(
      enforced,
    );
  });

  test.each([
    [undefined, undefined, undefined, '1MB'],
    [0, undefined, '0', '1MB'],
    [50, 50, '512KB', '512KB'],
    [500, 100, '2MiB', '1MB'],
  ])('the lower limit wins, and zero is none: %s', (sampleLimit, samples, bodySizeLimit, size) => {
    const job = jobOf(
      podMonitor({}, { sampleLimit, bodySizeLimit }),
      scraper({ enforcedSampleLimit: 100, enforcedBodySizeLimit: '1MB' }),
    );
    expect([job.sample_limit, job.body_size_limit]).toEqual([samples, size]);
  });
});

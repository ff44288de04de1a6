import { findings, fragmentOf, podMonitor, probe, scrapeConfig, serviceMonitor } from './support/compiling';

const keep = (label: string, regex = 'web.+') => ({ action: 'keep', sourceLabels: [label], regex });
const POD = '__meta_kubernetes_pod_name';

describe.each([
  ['ServiceMonitor', serviceMonitor],
  ['PodMonitor', podMonitor],
  ['ScrapeConfig', scrapeConfig],
])('%s', (_kind, monitor) => {
  test.each([
    [{ relabelings: [keep('__name__')] }, /nothing is kept; move this rule to metricRelabelings/],
    [{ relabelings: [keep('__name__', '.*')] }, /reads an empty value/],
    [{ relabelings: [{ ...keep('__name__'), action: 'Drop' }] }, /reads an empty value/],
    [{ relabelings: [keep('__meta_kubernetes_pod_label_a.io/b')] }, /write __meta_kubernetes_pod_label_a_io_b$/],
    [{ metricRelabelings: [keep(POD)] }, /nothing is kept; move this rule to relabelings/],
  ])('%j reads a label that is never there', (fields, message) => {
    expect(fragmentOf(monitor(fields)).diagnostics).toMatchObject([
      { severity: 'warning', code: 'absent-label', message: expect.stringMatching(message) },
    ]);
  });

  test.each([
    { relabelings: [keep(POD)], metricRelabelings: [keep('__name__')] },
    { metricRelabelings: [{ sourceLabels: ['pod'], targetLabel: POD }, keep(POD)] },
    { metricRelabelings: [{ action: 'labelmap', regex: '(.+)', replacement: '__meta_$1' }, keep('__meta_pod')] },
    { metricRelabelings: [{ ...keep(POD), sourceLabels: [POD, 'pod'] }] },
  ])('%j draws nothing', (fields) => {
    expect(findings(fragmentOf(monitor(fields)))).toEqual([]);
  });
});

const ofTarget = (target: string) => findings(fragmentOf(scrapeConfig({ staticConfigs: [{ targets: [target] }] })));

test.each(['db:91870', 'db: 80', 'a:1,b:2', 'db:undefined', 'db:0'])('the target "%s" cannot be scraped', (target) => {
  expect(ofTarget(target)).toEqual(['warning invalid-url spec.staticConfigs[0].targets[0]']);
});

test.each(['db', 'db:65535', '[::1]:80', '[fe80::1%25eth0]:80', 'bücher.test:80'])('the target %s can', (target) => {
  expect(ofTarget(target)).toEqual([]);
});

test.each([
  ['spec.endpoints[0].path', (path: string) => serviceMonitor({ path })],
  ['spec.metricsPath', (metricsPath: string) => scrapeConfig({ metricsPath })],
  ['spec.prober.path', (path: string) => probe({ prober: { url: 'blackbox:9115', path } })],
])('%s takes no URL', (field, monitor) => {
  expect(findings(fragmentOf(monitor('http://web/metrics')))).toEqual([`warning invalid-url ${field}`]);
  expect(findings(fragmentOf(monitor('/proxy/http://web/metrics')))).toEqual([]);
});

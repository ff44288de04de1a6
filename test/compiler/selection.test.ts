import { needsNamespaceLabels, select, selectedKinds } from '../../lib/compiler';
import { scraper } from './support/compiling';

const monitor = { kind: 'ServiceMonitor', namespace: 'shop', labels: { team: 'a' } };
const byNamespace = (selector?: object) => scraper({ serviceMonitorNamespaceSelector: selector });
const NAME = 'kubernetes.io/metadata.name';

test("the selection follows a namespace's labels", () => {
  const observing = byNamespace({ matchLabels: { observe: 'yes' } });
  const verdicts = [{}, { observe: 'yes' }, {}, undefined].map(
    (labels: any) => select(observing, monitor, labels).verdict,
  );
  expect(verdicts).toEqual(['ignored', 'selected', 'ignored', 'unknown']);
  expect(select(observing, monitor, {})).toMatchObject({
    cause: 'namespace',
    reason: expect.stringContaining('observe=yes'),
  });
  expect(needsNamespaceLabels(observing)).toBe(true);
});

test('no namespace selector means the own namespace, and an empty one all', () => {
  expect(select(byNamespace(), monitor, {}).verdict).toBe('ignored');
  expect(select(byNamespace(), { ...monitor, namespace: 'monitoring' }, undefined).verdict).toBe('selected');
  expect(select(byNamespace({}), monitor, undefined).verdict).toBe('selected');
});

test("a selector on the namespace's name needs no Namespace", () => {
  const excluding = byNamespace({ matchExpressions: [{ key: NAME, operator: 'NotIn', values: ['shop'] }] });
  expect(select(excluding, monitor, undefined).verdict).toBe('ignored');
  expect(select(excluding, { ...monitor, namespace: 'bank' }, undefined).verdict).toBe('selected');
  expect(needsNamespaceLabels(excluding)).toBe(false);
});

test("an object's labels decide even where its namespace's are unknown", () => {
  const by = scraper({
    serviceMonitorSelector: { matchLabels: { team: 'b' } },
    serviceMonitorNamespaceSelector: { matchLabels: { a: 'b' } },
  });
  expect(select(by, monitor, undefined)).toMatchObject({ verdict: 'ignored', cause: 'labels' });
});

test('nothing outside the scope is selected', () => {
  expect(select(scraper({}, { scope: ['bank'] }), monitor, {})).toMatchObject({ verdict: 'ignored', cause: 'scope' });
});

test('each sort of Prometheus takes its own kinds, and none without a selector', () => {
  expect(selectedKinds(scraper({ probeSelector: undefined }))).toEqual([
    'ServiceMonitor',
    'PodMonitor',
    'ScrapeConfig',
    'PrometheusRule',
  ]);
  expect(selectedKinds(scraper({}, { kind: 'agent' }))).not.toContain('PrometheusRule');
  expect(selectedKinds(scraper({}, { kind: 'node-agent' }))).toEqual(['PodMonitor']);
  expect(select(scraper({}, { kind: 'node-agent' }), monitor, {})).toMatchObject({ verdict: 'ignored', cause: 'kind' });
});

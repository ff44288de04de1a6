import { ApiObject, Chart, Testing } from 'cdk8s';
import { Checks, Prometheus, type ScraperAttributes } from '../../lib';

export const shop = (props = {}): Chart => new Chart(Testing.app(), 'shop', { namespace: 'shop', ...props });

export const PORTS = [
  { name: 'http', port: 8080 },
  { name: 'metrics', port: 9102 },
];

export function raw(chart: Chart, apiVersion: string, kind: string, name: string, { metadata, ...body }: any = {}) {
  const id = `${kind}-${name}-${chart.node.children.length}`;
  return new ApiObject(chart, id, { apiVersion, kind, metadata: { name, ...metadata }, ...body });
}

export function service(chart: Chart, { name = 'web', labels = { app: name }, namespace, ...spec }: any = {}) {
  const body = { metadata: { labels, namespace }, spec: { selector: { app: 'web' }, ports: PORTS, ...spec } };
  return raw(chart, 'v1', 'Service', name, body);
}

export function deployment(
  chart: Chart,
  ports: object[] = PORTS.map(({ name, port }) => ({ name, containerPort: port })),
) {
  const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'app', ports }] } };
  return raw(chart, 'apps/v1', 'Deployment', 'web', { spec: { selector: { matchLabels: { app: 'web' } }, template } });
}

export const elsewhere = (chart: Chart, attributes: Partial<ScraperAttributes> = {}) =>
  Prometheus.fromAttributes(chart, attributes.name ?? 'main', { name: 'main', namespace: 'monitoring', ...attributes });

export const platform = (chart: Chart, props = {}) =>
  new Prometheus(new Chart(chart.node.root as any, 'platform', { namespace: 'monitoring' }), 'main', props);

export const findings = (chart: Chart) => Checks.of(chart.node.root).findings();

/** `error unknown-port` for each finding. */
export const verdicts = (chart: Chart) => findings(chart).map(({ severity, code }) => `${severity} ${code}`);

export const emitted = (chart: Chart, kind: string): any[] => Testing.synth(chart).filter((o) => o.kind === kind);

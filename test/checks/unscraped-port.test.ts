import { App, Chart } from 'cdk8s';
import { Deployment } from 'cdk8s-plus-28';
import { Checks, PodMonitor, type ServiceEndpoint, ServiceMonitor } from '../../lib';

const HTTP = { name: 'http', number: 8080 };
const METRICS = { name: 'metrics', number: 9102 };

function findingsOf({
  declared = [HTTP, METRICS],
  exposed = [HTTP],
  endpoint = {} as ServiceEndpoint,
  podMonitor = false,
  name = 'web',
}) {
  const chart = new Chart(new App(), 'chart', { namespace: 'shop' });
  const workload = new Deployment(chart, 'web', { containers: [{ image: 'web', ports: declared }] });
  const ports = exposed.map(({ name, number }) => ({ name, port: number, targetPort: number }));
  new ServiceMonitor(chart, 'metrics', { service: workload.exposeViaService({ name, ports }), endpoints: [endpoint] });
  if (podMonitor) new PodMonitor(chart, 'pods', { workload });
  return Checks.of(chart).findings();
}

test.each([{}, { port: 'http' }])(
  'a Service with only `http`, whose pods declare `metrics`, is a warning: %j',
  (endpoint) => {
    const message = expect.stringContaining('declares metrics (9102)');
    expect(findingsOf({ endpoint })).toMatchObject([
      { severity: 'warning', code: 'metrics-port-not-scraped', field: 'endpoints[0].port', message },
    ]);
  },
);

test.each([
  ['the Service exposes it', { exposed: [HTTP, METRICS] }],
  ['the pods have no such port', { declared: [HTTP] }],
  ['the Service is that of an exporter', { name: 'mon-kube-state-metrics' }],
  ['a PodMonitor scrapes it', { podMonitor: true }],
  ['the endpoint has a path of its own', { endpoint: { path: '/actuator/prometheus' } }],
])('it is none where %s', (_, options) => expect(findingsOf(options)).toEqual([]));

import { Testing } from 'cdk8s';
import { Checks } from 'cdk8s-prometheus';
import { MonitoringChart } from '../src/monitoring';

const monitoringChart = () => new MonitoringChart(Testing.app(), 'monitoring');

test('the checks find no error and no warning', () => {
  expect(Checks.of(monitoringChart()).findings()).toEqual([]);
});

test('Prometheus keeps its data on a volume', () => {
  const { spec } = Testing.synth(monitoringChart()).find(
    ({ kind, metadata }) => kind === 'StatefulSet' && metadata.name === 'prometheus-main',
  );
  expect(spec.volumeClaimTemplates[0].spec.resources.requests.storage).toBe('50Gi');
});

import { Testing } from 'cdk8s';
import { Checks } from 'cdk8s-prometheus';
import { WebChart } from '../src/web';

const webChart = () => new WebChart(Testing.app(), 'web', { namespace: 'default' });

test('the checks find no error and no warning', () => {
  expect(Checks.of(webChart()).findings()).toEqual([]);
});

test('an outage is critical', () => {
  const { spec } = Testing.synth(webChart()).find(({ kind }) => kind === 'PrometheusRule');
  expect(spec.groups[0].rules).toContainEqual(
    expect.objectContaining({ alert: 'WebDown', labels: { severity: 'critical' } }),
  );
});

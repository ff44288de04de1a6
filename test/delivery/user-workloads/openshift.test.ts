import { Chart, Testing } from 'cdk8s';
import { parse } from 'yaml';
import { OpenShiftUserWorkloads } from '../../../lib/delivery/user-workloads/openshift';

function settingsOf(props) {
  const chart = new Chart(Testing.app(), 'chart', { namespace: 'elsewhere' });
  new OpenShiftUserWorkloads(chart, 'users', props);
  const entries = Testing.synth(chart).map(({ metadata, data }) => [
    `${metadata.namespace}/${metadata.name}`,
    parse(data['config.yaml'], { version: '1.1' }),
  ]);
  return Object.fromEntries(entries);
}

test('by default it touches only the ConfigMap of the platform', () => {
  expect(settingsOf({})).toEqual({ 'openshift-monitoring/cluster-monitoring-config': { enableUserWorkload: true } });
});

test('it carries the other settings, and text stays text', () => {
  const prometheusK8s = { retention: '30d', externalLabels: { paging: 'on', slot: '12:30' } };
  const userWorkloadSettings = { prometheus: { retention: '7d' } };
  expect(settingsOf({ clusterSettings: { prometheusK8s }, userWorkloadSettings })).toEqual({
    'openshift-monitoring/cluster-monitoring-config': { prometheusK8s, enableUserWorkload: true },
    'openshift-user-workload-monitoring/user-workload-monitoring-config': userWorkloadSettings,
  });
});

test.each([
  [{ clusterSettings: { enableUserWorkload: false } }, /clusterSettings.enableUserWorkload: false contradicts/],
  [{ clusterSettings: { techPreviewUserWorkload: {} } }, /techPreviewUserWorkload: .*remove it/],
  [{ clusterSettings: { thanosRuler: {} } }, /chart\/users: clusterSettings.thanosRuler: .*to userWorkloadSettings/],
  [{ userWorkloadSettings: { prometheusK8s: {} } }, /userWorkloadSettings.prometheusK8s: .*to clusterSettings/],
])('%j is refused', (props, message) => {
  expect(() => settingsOf(props)).toThrow(message);
});

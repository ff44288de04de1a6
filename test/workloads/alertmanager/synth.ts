import { Chart, Testing } from 'cdk8s';
import { Alertmanager, type AlertmanagerProps } from '../../../lib/workloads/alertmanager';

export const newChart = () => new Chart(Testing.app(), 'chart', { namespace: 'mon' });

/** The objects of an Alertmanager called `main`, by `Kind/name`. */
export function synth(props: AlertmanagerProps = {}): Record<string, any> {
  const chart = newChart();
  new Alertmanager(chart, 'main', props);
  return byName(chart);
}

export function byName(chart: Chart): Record<string, any> {
  return Object.fromEntries(Testing.synth(chart).map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

import { Duration } from 'cdk8s';
import { MonitoringStack, Namespaces, PrometheusOperator, StackPart } from '../../../lib';
import {
  adoptNamespace,
  deleteNamespaces,
  deploy,
  describeGiven,
  describeSealed,
  eventually,
  loadBaseImages,
  PrometheusApi,
  uniqueName,
} from '../harness';
import { loadAlertmanagerImage } from '../harness/alerting';
import { deployOperatorCrds, loadOperatorImages, OPERATOR_NEEDS } from '../harness/operator';
import { restoreCrds } from '../harness/operator-crds';
import { loadNodeExporterImage } from './support';

describeSealed('on the sealed cluster', () =>
  describeGiven(OPERATOR_NEEDS, 'MonitoringStack under the real operator', () => {
    const namespace = adoptNamespace(uniqueName('managed'));
    adoptNamespace(`${namespace}-node-exporter`);

    afterAll(async () => {
      await deleteNamespaces();
      await restoreCrds();
    });

    test('one apply brings every target up, and only the watchdog fires', async () => {
      await Promise.all([loadBaseImages(), loadAlertmanagerImage(), loadNodeExporterImage(), loadOperatorImages()]);
      await deployOperatorCrds();
      await deploy(namespace, (chart) => {
        const namespaces = Namespaces.named(namespace);
        const interval = Duration.seconds(4);
        new MonitoringStack(chart, 'stack', {
          managedBy: new PrometheusOperator(chart, 'operator', { namespaces }),
          without: [StackPart.GRAFANA, StackPart.KUBE_STATE_METRICS, StackPart.BLACKBOX_EXPORTER],
          prometheus: { namespaces, scrapeInterval: interval, evaluationInterval: interval },
          // Another stack's node-exporter may still hold the usual port.
          nodeExporter: { port: 9101 },
        });
      });

      const prometheus = await PrometheusApi.ofPod(namespace, 'prometheus-stack-0');
      await eventually(async () => {
        const targets = await prometheus.targets();
        expect(targets.filter(({ health }) => health !== 'up')).toEqual([]);
        expect(targets.map(({ labels }) => labels.job)).toEqual(
          expect.arrayContaining(['alertmanager-stack', 'apiserver', 'kubelet', 'node-exporter', 'prometheus-stack']),
        );
        const { alerts } = await prometheus.get('alerts');
        expect(alerts.map(({ labels }: any) => labels.alertname)).toEqual(['Watchdog']);
      }, 90);
    });
  }),
);

import { Duration } from 'cdk8s';
import { KubeletEndpoints, Namespaces, PermissionScope, Prometheus, PrometheusOperator } from '../../../lib';
import { doctor } from '../../../lib/cli/doctor';
import {
  apply,
  createNamespace,
  deleteNamespaces,
  deploy,
  describeGiven,
  eventually,
  exporter,
  loadBaseImages,
} from '../harness';
import { loadOperatorImages, OPERATOR_NEEDS } from '../harness/operator';
import { installOperatorCrds, restoreCrds } from '../harness/operator-crds';

describeGiven(OPERATOR_NEEDS, 'under the real operator', () => {
  let namespace: string;

  const object = (kind: string, name: string, spec: object, labels: object = { to: 'main' }) => ({
    apiVersion: 'monitoring.coreos.com/v1',
    kind,
    metadata: { name, namespace, labels },
    spec,
  });
  const monitor = (name: string, app: string, labels?: object) =>
    object('ServiceMonitor', name, { selector: { matchLabels: { app } }, endpoints: [{ port: 'metrics' }] }, labels);

  beforeAll(async () => {
    const crds = installOperatorCrds();
    [namespace] = await Promise.all([createNamespace('doctor-operator'), loadBaseImages(), loadOperatorImages(), crds]);
    // These come first, since a later change would wait a minute for the volume.
    await eventually(() =>
      apply([
        ...exporter(namespace, 'web'),
        ...exporter(namespace, 'locked', 'Bearer open'),
        monitor('healthy', 'web'),
        monitor('locked', 'locked'),
        monitor('unlabelled', 'web', {}),
        object('PrometheusRule', 'one', {
          groups: [{ name: 'one', interval: '2s', rules: [{ record: 'one', expr: 'vector(1)' }] }],
        }),
      ]),
    );
    await deploy(namespace, (chart) => {
      const namespaces = Namespaces.named(namespace);
      const runIn = new Prometheus(chart, 'main', {
        managedBy: new PrometheusOperator(chart, 'operator', { namespaces }),
        namespaces,
        permissionScope: PermissionScope.CLUSTER,
        monitorLabels: { to: 'main' },
        routePrefix: '/prometheus',
        scrapeInterval: Duration.seconds(2),
      });
      new KubeletEndpoints(chart, 'kubelet', { runIn, interval: Duration.seconds(5) });
    });
  });

  afterAll(async () => {
    await deleteNamespaces();
    await restoreCrds();
  });

  test.each([
    ['smon/healthy', 0, /ok +RBAC.*ok +scrape +1 target up/s],
    ['smon/kubelet', 0, /ok +scrape +\d+ targets up/],
    ['promrule/one', 0, /ok +evaluation/],
    ['smon/locked', 1, /BROKEN +scrape.*401/s],
    ['smon/unlabelled', 1, /BROKEN +selection.*to=main/],
  ])('%s exits %d', (subject, exit, finding) =>
    eventually(async () => {
      let text = '';
      const write = (more: string) => (text += more);
      const code = await doctor(['-n', namespace, '--prometheus', `${namespace}/main`, subject], {
        out: write,
        err: write,
      });
      expect({ code, text }).toEqual({ code: exit, text: expect.stringMatching(finding) });
    }, 90),
  );
});

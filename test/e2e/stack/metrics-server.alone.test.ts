import { readFileSync } from 'node:fs';
import { createServer, get as httpsGet, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Duration } from 'cdk8s';
import { MetricsServer, MetricsServerSizing, Namespaces, PermissionScope, Prometheus } from '../../../lib';
import {
  apply,
  createNamespace,
  deleteNamespaces,
  describeGiven,
  describeSealed,
  established,
  eventually,
  get,
  kubectl,
  loadBaseImages,
  loadImage,
  PrometheusApi,
  readyPod,
  remove,
  selfSigned,
  synthYaml,
  tryKubectl,
} from '../harness';
import { madeUpNode } from '../harness/nodes';

afterAll(deleteNamespaces);

describeGiven('CONFORMANCE_DATA', 'each sizing', () => {
  const crds = readFileSync(join(process.env.CONFORMANCE_DATA!, 'crds/others/vpa-v1-crd-gen.yaml'), 'utf8');
  let namespace: string;

  beforeAll(async () => {
    namespace = await createNamespace('sizing');
    await apply(crds);
    await established(['-f', '-'], crds);
  });
  afterAll(() => remove(crds));

  test.each([
    ['fixed', MetricsServerSizing.forCluster({ nodes: 400 })],
    ['VPA', MetricsServerSizing.verticalAutoscaler()],
    ['VPA in place', MetricsServerSizing.verticalAutoscaler({ inPlace: true })],
    ['addon-resizer', MetricsServerSizing.addonResizer()],
  ])('%s passes strict validation and Pod Security', async (_, sizing) => {
    const yaml = synthYaml(
      namespace,
      (chart) => new MetricsServer(chart, 'metrics-server', { namespace, sizing, replicas: 2 }),
    );
    const outcome = await tryKubectl(['apply', '--dry-run=server', '--validate=strict', '-f', '-'], yaml);
    expect(outcome).toMatchObject({ code: 0, stderr: '' });
  });
});

/**
 * The sealed node has no cgroup controllers, so its kubelet reports zeros, which metrics-server discards.
 * This relay replaces them. The kubelet still judges the token, lists the containers and counts the node's CPU.
 */
function startRelay(kubelet: string): Promise<Server> {
  const server = createServer(selfSigned('relay'), ({ url, headers: { authorization = '' } }, response) => {
    const options = { host: kubelet, port: 10_250, path: url, headers: { authorization }, rejectUnauthorized: false };
    httpsGet(options, async (answer) => {
      const body = (await text(answer))
        .replace(/^((?:node|container)_memory_working_set_bytes\S*) 0 /gm, `$1 ${512 * 2 ** 20} `)
        .replace(/^(container_cpu_usage_seconds_total\S*) 0 /gm, '$1 1 ');
      response.writeHead(answer.statusCode!, { 'content-type': answer.headers['content-type'] }).end(body);
    }).on('error', () => response.destroy());
  });
  return new Promise((resolve) => server.listen(0, kubelet, () => resolve(server)));
}

describeSealed('on the sealed cluster', () =>
  describeGiven('METRICS_SERVER_BIN', 'metrics-server', () => {
    const node = madeUpNode(0, 'relayed');
    let relay: Server, namespace: string, manifests: string;

    beforeAll(async () => {
      await loadBaseImages();
      await loadImage(
        'registry.k8s.io/metrics-server/metrics-server:v0.9.0',
        process.env.METRICS_SERVER_BIN!,
        '/metrics-server',
      );
      namespace = await createNamespace('top');
      const [{ address }] = (await get('node', 'node0')).status.addresses;
      relay = await startRelay(address);
      node.status.addresses = [{ type: 'InternalIP', address }];
      node.status.daemonEndpoints.kubeletEndpoint.Port = (relay.address() as AddressInfo).port;
      await apply([node]);
      manifests = synthYaml(namespace, (chart) => {
        const scope = { namespaces: Namespaces.named(namespace), permissionScope: PermissionScope.CLUSTER };
        const prometheus = new Prometheus(chart, 'main', { ...scope, scrapeInterval: Duration.seconds(3) });
        new MetricsServer(chart, 'metrics-server', {
          kubernetesVersion: '1.34',
          kubeletInsecureTls: true,
          extraArgs: ['--metric-resolution=10s', '--kubelet-request-timeout=5s'],
          scrapedBy: [prometheus],
        });
      });
      await apply(manifests);
      const pods = () => get('pods', '-n', 'kube-system', '-l', 'app.kubernetes.io/name=metrics-server');
      await readyPod('kube-system', await eventually(async () => (await pods()).items[0].metadata.name), 90);
    });

    // While an APIService is not served, no namespace can be deleted.
    afterAll(async () => {
      await remove(manifests);
      await remove([node]);
      relay.close().closeAllConnections();
    });

    test('kubectl top nodes answers, also to a viewer', async () => {
      await eventually(
        async () => expect(await kubectl(['top', 'nodes'])).toMatch(/^relayed +\d+m .* 512Mi /m),
        90,
        1000,
      );
      await kubectl(['create', 'rolebinding', 'viewer', '-n', namespace, '--clusterrole=view', '--user=viewer']);
      const pods = (user: string) =>
        kubectl(['get', '--raw', `/apis/metrics.k8s.io/v1beta1/namespaces/${namespace}/pods`, `--as=${user}`]);
      expect(await eventually(() => pods('viewer'), 10)).toContain('PodMetricsList');
      await expect(pods('stranger')).rejects.toThrow('Forbidden');
    });

    test('it is refused nothing, and Prometheus scrapes it', async () => {
      const prometheus = await PrometheusApi.ofPod(namespace, 'prometheus-main-0');
      await eventually(
        async () => expect(await prometheus.query('up{job="metrics-server"}')).toMatchObject([{ value: 1 }]),
        60,
      );
      expect(await kubectl(['logs', '-n', 'kube-system', 'deployment/metrics-server'])).not.toMatch(/forbidden/i);
    });
  }),
);

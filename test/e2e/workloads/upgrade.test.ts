import { Duration, Size } from 'cdk8s';
import { Construct } from 'constructs';
import { Namespaces, Prometheus, type PrometheusProps, Storage } from '../../../lib';
import {
  createNamespace,
  deleteNamespaces,
  deploy,
  eventually,
  get,
  kubectl,
  loadBaseImages,
  PrometheusApi,
} from '../harness';

const POD = 'prometheus-main-0';
const base: PrometheusProps = {
  name: 'main',
  namespaces: Namespaces.named(),
  scrapeInterval: Duration.seconds(1),
  storage: Storage.persistent(Size.gibibytes(1)),
  resources: {},
};

afterAll(deleteNamespaces);

test("changing version, labels, replicas, shards and the construct's parent keeps the samples", async () => {
  await loadBaseImages();
  const namespace = await createNamespace('upgrade');
  await deploy(
    namespace,
    (chart) => new Prometheus(chart, 'prometheus', { ...base, version: '2.53.3', labels: { team: 'a' } }),
  );
  const before = await PrometheusApi.ofPod(namespace, POD);
  await eventually(async () => expect(await before.query('prometheus_build_info')).toHaveLength(1));
  const time = `${Date.now() / 1000}`;
  const samples = await before.query('prometheus_build_info', { time });
  expect(samples[0].labels.version).toMatch(/^2\.53/);

  await deploy(namespace, (chart) => {
    const changes = { version: '3.5.3', labels: { team: 'b' }, podLabels: { tier: 'gold' }, replicas: 2, shards: 2 };
    new Prometheus(new Construct(chart, 'elsewhere'), 'renamed', { ...base, ...changes });
  });
  for (const name of ['prometheus-main', 'prometheus-main-shard-1']) {
    await kubectl(['rollout', 'status', '-n', namespace, `statefulset/${name}`, '--timeout=240s']);
  }

  const after = await PrometheusApi.ofPod(namespace, POD);
  expect((await after.get('status/buildinfo')).version).toMatch(/^3\.5/);
  expect(await after.query('prometheus_build_info', { time })).toEqual(samples);
  const claims = (await get('pvc', '-n', namespace)).items.map((claim: any) => claim.metadata.name);
  expect(claims.sort()).toEqual([
    'prometheus-main-db-prometheus-main-0',
    'prometheus-main-db-prometheus-main-1',
    'prometheus-main-db-prometheus-main-shard-1-0',
    'prometheus-main-db-prometheus-main-shard-1-1',
  ]);
  const budgets = await eventually(async () => {
    const { items } = await get('pdb', '-n', namespace);
    expect(items.map((budget: any) => budget.status.disruptionsAllowed)).toEqual([1, 1]);
    return items;
  });
  expect(budgets.map((budget: any) => budget.status.expectedPods)).toEqual([2, 2]);
});

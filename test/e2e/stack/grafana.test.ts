import { createHash } from 'node:crypto';
import { Grafana, GrafanaDashboard, type GrafanaDashboardProps, Namespaces } from '../../../lib';
import {
  apply,
  createNamespace,
  deleteNamespaces,
  deploy,
  eventually,
  exec,
  IMAGES,
  kubectl,
  loadBaseImages,
  logs,
  podAddress,
  readyPod,
} from '../harness';

const FOLDER = '/var/lib/dashboards';
/** Stands in for Grafana: it passes the probes, and tells what it finds in the folder. */
const READER = `
  const fs = require('fs');
  process.on('SIGTERM', () => process.exit());
  require('http').createServer((_, response) => {
    try {
      const files = fs.readdirSync('${FOLDER}', { recursive: true }).filter((file) => file.endsWith('.json'));
      const read = (file) => JSON.parse(fs.readFileSync('${FOLDER}/' + file, 'utf8')).title;
      response.end(JSON.stringify(files.map((file) => file.replace(/[^/]*$/, read(file))).sort()));
    } catch {
      response.end('null');
    }
  }).listen(3000);`;

const label = { dashboards: createHash('sha256').update(`${process.pid} ${Date.now()}`).digest('hex').slice(0, 8) };
let home: string, shop: string, other: string, address: string;

const publish = (namespace: string, name: string, dashboard: object, props: GrafanaDashboardProps = {}) =>
  deploy(namespace, (chart) => new GrafanaDashboard(chart, name, { json: JSON.stringify(dashboard), ...props }));
const folderBecomes = (...titles: string[]) =>
  eventually(async () => expect(await (await fetch(`http://${address}`)).json()).toEqual(titles), 15, 50);
const deployGrafana = (namespaces: Namespaces) =>
  deploy(home, (chart) => {
    const containers = [{ name: 'grafana', image: IMAGES.node, command: ['node', '-e', READER] }];
    new Grafana(chart, 'grafana', { namespaces, containers });
  });

beforeAll(async () => {
  await loadBaseImages();
  [home, shop, other] = await Promise.all([
    createNamespace('grafana'),
    createNamespace('shop', label),
    createNamespace('other'),
  ]);
  await publish(home, 'own', { title: 'Own', uid: 'own' });
  await publish(other, 'other', { title: 'Other' });
  await deployGrafana(Namespaces.labelled(label));
  await readyPod(home, 'grafana-0');
  address = await podAddress(home, 'grafana-0', 3000);
});

afterAll(deleteNamespaces);

test('a dashboard that is added, changed and removed in another namespace shows in the folder', async () => {
  await folderBecomes('Own');
  const delays: number[] = [];
  const timed = async (change: Promise<unknown>, ...titles: string[]) => {
    await change;
    const start = Date.now();
    await folderBecomes(...titles);
    delays.push(Date.now() - start);
  };
  await timed(publish(shop, 'cart', { title: 'Cart' }), 'Cart', 'Own');
  await timed(publish(shop, 'cart', { title: 'Basket' }, { folder: 'Shop' }), 'Own', 'Shop/Basket');
  await timed(kubectl(['delete', 'configmap', '-n', shop, 'dashboard-cart']), 'Own');
  process.stderr.write(`Added, changed and removed after ${delays.join(', ')} ms\n`);
});

test('one of 300 KiB passes plain apply, beside a broken one and one that takes a uid', async () => {
  const metadata = { name: 'bad', namespace: shop, labels: { grafana_dashboard: 'true' } };
  await apply([
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'a.json': '{', 'b.json': '{"title":"B","uid":"own"}' } },
  ]);
  await publish(shop, 'large', {
    title: 'Large',
    description: createHash('shake256', { outputLength: 150 * 1024 }).digest('hex'),
  });
  await folderBecomes('Large', 'Own');
  const log = await logs(home, 'grafana-0', 'sidecar');
  expect(log).toContain(`${shop}/bad[a.json]: it is not JSON`);
  expect(log).toContain(`${shop}/bad[b.json]: ${home}/dashboard-own[own.json] already has the uid`);
  const metrics = await (await fetch(`http://${await podAddress(home, 'grafana-0', 9089)}/metrics`)).text();
  expect(metrics).toContain('cdk8s_prometheus_dashboard_problems 2\n');
  await kubectl(['delete', 'configmap', '-n', shop, 'bad', 'dashboard-large']);
});

test("the folder follows a namespace's labels", async () => {
  await kubectl(['label', 'namespace', other, `dashboards=${label.dashboards}`]);
  await folderBecomes('Other', 'Own');
  await kubectl(['label', 'namespace', other, 'dashboards-']);
  await folderBecomes('Own');
});

test("Grafana's own container has no token", async () => {
  const list = (container: string) =>
    exec(home, 'grafana-0', container, 'ls', '/var/run/secrets/kubernetes.io/serviceaccount/token');
  expect([(await list('sidecar')).code, (await list('grafana')).code]).toEqual([0, 1]);
});

test('named namespaces need no cluster role, and take effect without a restart', async () => {
  await deployGrafana(Namespaces.named(other));
  await kubectl(['delete', 'clusterrolebinding', `cdk8s-prometheus:${home}:grafana`]);
  await folderBecomes('Other', 'Own');
  await publish(other, 'other', { title: 'Renamed' });
  await folderBecomes('Own', 'Renamed');
  await publish(other, 'other', { title: 'Other' });
  await deployGrafana(Namespaces.labelled(label));
});

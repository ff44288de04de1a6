import { get as httpsGet } from 'node:https';
import { type Chart, Duration } from 'cdk8s';
import { Namespaces, Prometheus, ScrapeConfig } from '../../../lib';
import {
  apply,
  createNamespace,
  deleteNamespaces,
  eventually,
  get,
  loadBaseImages,
  podAddress,
  readyPod,
  selfSigned,
  synthYaml,
} from '../harness';

const POD = 'prometheus-locked-0';
const PASSWORD = 'k9$(POD_NAME) "$tail';
const { cert, key } = selfSigned('prometheus.example.test');

let namespace: string;
let address: string;

function request(path: string, auth?: string): Promise<{ status?: number; body: string }> {
  return new Promise((resolve, reject) => {
    httpsGet(
      `https://${address}/prom${path}`,
      { auth, ca: cert, servername: 'prometheus.example.test' },
      async (response) =>
        resolve({ status: response.statusCode, body: Buffer.concat(await response.toArray()).toString() }),
    ).on('error', reject);
  });
}

async function healthOf(job: string): Promise<string[]> {
  const { data } = JSON.parse((await request('/api/v1/targets', `reader:${PASSWORD}`)).body);
  return data.activeTargets.filter((target: any) => target.labels.job === job).map((target: any) => target.health);
}

function locked(chart: Chart): Prometheus {
  return new Prometheus(chart, 'locked', {
    namespaces: Namespaces.named(),
    scrapeInterval: Duration.seconds(2),
    webTlsSecretName: 'tls',
    basicAuthSecretName: 'login',
    routePrefix: '/prom/',
    portName: 'https',
  });
}

beforeAll(async () => {
  await loadBaseImages();
  namespace = await createNamespace('locked');
  const secret = (name: string, stringData: object) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace },
    stringData,
  });
  await apply([
    secret('tls', { 'tls.crt': cert, 'tls.key': key }),
    secret('login', { username: 'reader', password: PASSWORD }),
  ]);
  await apply(synthYaml(namespace, locked));
  await readyPod(namespace, POD);
  address = await podAddress(namespace, POD, 9090);
});

afterAll(deleteNamespaces);

test('it serves our certificate and asks for the password', async () => {
  expect((await request('/-/ready')).status).toBe(401);
  expect((await request('/-/ready', 'reader:wrong')).status).toBe(401);
  expect((await request('/-/ready', `reader:${PASSWORD}`)).status).toBe(200);
});

test('it scrapes itself', async () => {
  await eventually(async () => expect(await healthOf('prometheus-locked')).toEqual(['up', 'up']));
});

test('changed settings are reloaded with no restart', async () => {
  const before = await get('pod', POD, '-n', namespace);
  const added = (chart: Chart) => new ScrapeConfig(chart, 'added', { jobName: 'added', targets: ['127.0.0.1:9089'] });
  await apply(synthYaml(namespace, (chart) => locked(chart).embed(added(chart))));
  await eventually(async () => expect(await healthOf('added')).toEqual(['up']));

  const after = await readyPod(namespace, POD);
  expect(after.metadata.uid).toBe(before.metadata.uid);
  expect(after.status.containerStatuses.map((status: any) => status.restartCount)).toEqual([0, 0]);
});

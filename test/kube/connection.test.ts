import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Backoff, inCluster, KubeClient, NAMESPACES } from '../../lib/kube';
import { fromKubeconfig } from '../../lib/kube/kubeconfig';
import { FakeApi } from '../support/fake-api';
import { FaultyProxy } from '../support/faulty-proxy';

const dir = mkdtempSync(join(tmpdir(), 'connection-'));
const file = join(dir, 'kubeconfig');
afterAll(() => rmSync(dir, { recursive: true }));

function writeKubeconfig(server: string, token: string) {
  const config = {
    clusters: [{ name: 'c', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'u', user: { token } }],
    contexts: [{ name: 'main', context: { cluster: 'c', user: 'u', namespace: 'shop' } }],
    'current-context': 'main',
  };
  writeFileSync(file, JSON.stringify(config));
}

test('a 401 reads the credentials again, once', async () => {
  const api = await new FakeApi().start();
  const proxy = await new FaultyProxy(api.url).start();
  try {
    writeKubeconfig(proxy.url, 'old');
    const client = new KubeClient(fromKubeconfig({ file }));
    proxy.choose = ({ authorization }) => (authorization === 'Bearer new' ? undefined : 'a 401');
    await expect(client.list({ resource: NAMESPACES })).rejects.toMatchObject({ status: 401 });
    writeKubeconfig(proxy.url, 'new');
    expect(await client.list({ resource: NAMESPACES })).toEqual([]);
    expect([client.connection.namespace, proxy.seen.length]).toEqual(['shop', 4]);
  } finally {
    await Promise.all([proxy.stop(), api.stop()]);
  }
});

test('an unknown context is refused, with the known ones', () => {
  writeKubeconfig('http://127.0.0.1:1', '');
  expect(() => fromKubeconfig({ file, context: 'mian' })).toThrow('no context "mian"; it has main');
});

test('in a pod, each request carries the token of the moment', async () => {
  for (const name of ['token', 'ca.crt', 'namespace'])
    writeFileSync(join(dir, name), name === 'ca.crt' ? '' : 'first\n');
  const connection = inCluster({ KUBERNETES_SERVICE_HOST: '::1', SERVICE_ACCOUNT_DIR: dir });
  expect(connection).toMatchObject({ server: 'https://[::1]:443', namespace: 'first' });
  expect((await connection.options()).headers).toEqual({ authorization: 'Bearer first' });
  writeFileSync(join(dir, 'token'), 'second');
  expect((await connection.options()).headers).toEqual({ authorization: 'Bearer second' });
});

test('pauses double up to their limit, and differ between clients', () => {
  const runs = Array.from({ length: 20 }, () => new Backoff(100, 400)).map((backoff) =>
    [1, 2, 3, 4].map(() => backoff.next()),
  );
  for (const run of runs) {
    [100, 200, 400, 400].forEach((limit, i) => expect(run[i] >= limit / 2 && run[i] <= limit).toBe(true));
  }
  expect(new Set(runs.map(([first]) => first)).size).toBeGreaterThan(10);
});

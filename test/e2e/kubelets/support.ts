import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, get, kubectl, podAddress, readyPod } from '../harness';
import { Program } from '../harness/program';

export async function slicesOf(namespace: string, service: string): Promise<any[]> {
  const ours = `kubernetes.io/service-name=${service},endpointslice.kubernetes.io/managed-by=cdk8s-prometheus`;
  return (await get('endpointslices', '-n', namespace, '-l', ours)).items;
}

/** Each endpoint as `NODE ADDRESS PORT`, sorted. */
export async function listing(namespace: string, service: string): Promise<string[]> {
  const lines = (slice: any) =>
    (slice.endpoints ?? []).map((each: any) => `${each.nodeName} ${each.addresses} ${slice.ports[0].port}`);
  return (await slicesOf(namespace, service)).flatMap(lines).sort();
}

/** What `listing` should give for the nodes that the cluster has. */
export async function realListing(): Promise<string[]> {
  const line = ({ metadata, status }: any) => {
    const { address } = status.addresses.find(({ type }: any) => type === 'InternalIP');
    return `${metadata.name} ${address} ${status.daemonEndpoints.kubeletEndpoint.Port}`;
  };
  return (await get('nodes')).items.map(line).sort();
}

/** The name of the one pod of a KubeletEndpoints' Deployment, once it runs. */
export async function writerPod(namespace: string): Promise<string> {
  const selector = 'app.kubernetes.io/name=kubelet-writer';
  const name = await eventually(
    async () => (await get('pods', '-n', namespace, '-l', selector)).items[0].metadata.name,
  );
  await readyPod(namespace, name);
  return name;
}

export async function sidecarMetrics(namespace: string, pod: string): Promise<(series: string) => Promise<number>> {
  const address = await podAddress(namespace, pod, 9089);
  return async (series) => {
    const lines = (await (await fetch(`http://${address}/metrics`)).text()).split('\n');
    return Number(lines.find((line) => line.startsWith(`cdk8s_prometheus_${series} `))?.split(' ')[1]);
  };
}

/** The bundle as a local process, with a workload's account and settings. Its credentials go into `folder`. */
export async function localSidecar(
  namespace: string,
  workload: string,
  podName: string,
  folder: string,
): Promise<Program> {
  const server = new URL(await kubectl(['config', 'view', '--minify', '-o', 'jsonpath={.clusters[0].cluster.server}']));
  const token = await kubectl(['create', 'token', workload, '-n', namespace]);
  const { data } = await get('configmap', 'kube-root-ca.crt', '-n', namespace);
  for (const [name, text] of Object.entries({ ...data, token, namespace }))
    writeFileSync(join(folder, name), `${text}`);
  return new Program([process.execPath, join(__dirname, '../../../bundles/sidecar.js')], {
    KUBERNETES_SERVICE_HOST: server.hostname,
    KUBERNETES_SERVICE_PORT: server.port || '443',
    SERVICE_ACCOUNT_DIR: folder,
    SETTINGS: `${workload}-settings`,
    POD_NAME: podName,
    SIDECAR_PORT: '0',
  });
}

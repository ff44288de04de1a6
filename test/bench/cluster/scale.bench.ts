// The sidecar's bundle, with a pod's flags, on an API server of its own: its memory when idle; the time from a change
// to the reload request among MONITORS monitors (1,000; a tenth have a Secret); its writes while nothing changes; and its
// memory with NODES nodes too (5,000), through CHURN_SECONDS of changes (600). A stub takes the reload requests.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { NODES } from '../../../lib/kube';
import { basicAuth, namespace, secret, serviceMonitor, settingsFor } from '../../controller/config/objects';
import { allow, CLUSTER_RULES, LocalPod } from '../../e2e/config/local-pod';
import { ControlPlane } from '../../e2e/harness/control-plane';
import { eventually } from '../../e2e/harness/eventually';
import { madeUpNode } from '../../e2e/harness/nodes';
import { listen } from '../../support/servers';
import { createNodes } from './made-up-nodes';
import { quantile, spread } from './spread';

const MONITORS = Number(process.env.MONITORS ?? 1000);
const NODE_COUNT = Number(process.env.NODES ?? 5000);
const CHURN_SECONDS = Number(process.env.CHURN_SECONDS ?? 600);
const CHANGES = Number(process.env.CHANGES ?? 40);
const QUIET_SECONDS = Number(process.env.QUIET_SECONDS ?? 35);
const TEAMS = 50;
/** A kubelet posts its status every five minutes. */
const HEARTBEATS_PER_SECOND = Math.ceil(NODE_COUNT / 300);

const teamOf = (i: number) => `team-${i % TEAMS}`;
const login = (i: number, pass: string) => secret(teamOf(i), `app-${i}`, { user: 'reader', pass });
const monitor = (i: number, path = '/metrics') =>
  serviceMonitor(teamOf(i), `app-${i}`, {
    path,
    interval: '30s',
    relabelings: [{ sourceLabels: ['__meta_kubernetes_pod_node_name'], targetLabel: 'node' }],
    metricRelabelings: [{ action: 'drop', sourceLabels: ['__name__'], regex: `app_${i}_debug_.*` }],
    ...(i % 10 === 0 && basicAuth(`app-${i}`)),
  });
const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);
const mib = (value: number) => `${value.toFixed(0)} MiB`;

const reloads: number[] = [];
const stub = createServer((request, response) => {
  if (request.method === 'POST') reloads.push(performance.now());
  response.end();
});

async function metricReaches(pod: LocalPod, series: string, value: number): Promise<void> {
  const check = async () => {
    const text = await pod.askSidecar('/metrics');
    if (![`${series} ${value}`, 'config_in_sync 1'].every((line) => text.includes(`_${line}\n`))) {
      throw new Error(`${series} is not ${value}:\n${pod.sidecar.output.slice(-2000)}`);
    }
  };
  await eventually(check, 180);
}

async function measureReloads(plane: ControlPlane, pod: LocalPod): Promise<void> {
  const delays: number[] = [];
  for (const i of upTo(CHANGES)) {
    // Beyond a burst of ten, the sidecar reloads at most once a second.
    await sleep(1050);
    const [count, start] = [reloads.length, performance.now()];
    await plane.put(monitor((i * 37) % MONITORS, `/change-${i}`));
    await eventually(() => reloads.length > count || Promise.reject(new Error('No reload')), 30, 5);
    if (!pod.folders.read('generated/prometheus.yml').includes(`"/change-${i}"`))
      throw new Error('The change is missing');
    delays.push(reloads[count] - start);
  }
  console.log(`change to reload request at ${MONITORS} monitors, ${CHANGES} changes: ${spread(delays)}`);
}

async function heartbeats(plane: ControlPlane, second: number): Promise<void> {
  const beat = (i: number) => {
    const { metadata, status } = madeUpNode((second * HEARTBEATS_PER_SECOND + i) % NODE_COUNT);
    const conditions = status.conditions.map((each: object) => ({
      ...each,
      lastHeartbeatTime: new Date().toISOString(),
    }));
    return plane.client.patch(
      { resource: NODES, name: metadata.name, subresource: 'status' },
      { status: { conditions } },
    );
  };
  await Promise.all(upTo(HEARTBEATS_PER_SECOND).map(beat));
}

async function eachSecond(seconds: number, work: (second: number) => Promise<void>): Promise<void> {
  const end = performance.now() + seconds * 1000;
  for (let second = 0; performance.now() < end; second++) await Promise.all([work(second), sleep(1000)]);
}

async function measureQuiet(plane: ControlPlane, pod: LocalPod): Promise<void> {
  const [requests, count] = [pod.proxy.seen.length, reloads.length];
  await eachSecond(QUIET_SECONDS, (second) => heartbeats(plane, second));
  const writes = pod.proxy.seen.slice(requests).filter(({ method }) => method !== 'GET');
  const others = writes.filter(({ url }) => !/\/leases\/|\/token$/.test(url)).length;
  const said = `${reloads.length - count} reloads, ${writes.length - others} writes of the Lease or the token, ${others} other writes`;
  console.log(`${QUIET_SECONDS} s of node heartbeats alone: ${said}`);
}

async function measureChurn(plane: ControlPlane, pod: LocalPod): Promise<void> {
  const samples: number[] = [];
  const count = reloads.length;
  await eachSecond(CHURN_SECONDS, async (second) => {
    const i = (second * 7) % MONITORS;
    await Promise.all([
      heartbeats(plane, second),
      plane.put(madeUpNode(NODE_COUNT + second), monitor(i, `/churn-${second}`), login(i - (i % 10), `pass-${second}`)),
      second > 0 && plane.remove(madeUpNode(NODE_COUNT + second - 1)),
    ]);
    samples.push(pod.sidecar.memory.now);
  });
  const fifth = Math.ceil(samples.length / 5);
  const medians = upTo(Math.ceil(samples.length / fifth)).map((i) =>
    quantile(samples.slice(i * fifth, (i + 1) * fifth), 0.5),
  );
  console.log(
    `${CHURN_SECONDS} s of churn: ${samples.length} rounds of a node, a monitor and a Secret; ${reloads.length - count} reloads`,
  );
  console.log(`memory through churn, median of each fifth: ${medians.map(mib).join(', ')}`);
  console.log(`memory at its peak, over the whole run: ${mib(pod.sidecar.memory.peak)}`);
}

async function measure(plane: ControlPlane, pod: LocalPod): Promise<void> {
  const config = settingsFor();
  const writer = [
    allow('list watch', '', 'nodes services secrets'),
    allow('get create update', 'coordination.k8s.io', 'leases'),
    allow('list watch create update delete', 'discovery.k8s.io', 'endpointslices'),
  ];
  const spec = { clusterIP: 'None', ipFamilyPolicy: 'SingleStack', ports: [{ name: 'https-metrics', port: 10250 }] };
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'kubelet', namespace: pod.namespace }, spec };
  await plane.put(
    ...pod.grant('cluster', [...CLUSTER_RULES, ...writer]),
    service,
    ...upTo(TEAMS).map((i) => namespace(teamOf(i))),
  );
  await pod.initialize({ config });
  pod.sidecar.start();
  await sleep(10_000);
  console.log(`memory, idle: ${mib(pod.sidecar.memory.now)}`);

  for (const i of upTo(MONITORS)) await plane.put(...(i % 10 === 0 ? [login(i, 'first')] : []), monitor(i));
  await metricReaches(pod, 'config_objects{kind="ServiceMonitor"}', MONITORS);
  await measureReloads(plane, pod);
  console.log(`memory at ${MONITORS} monitors: ${mib(pod.sidecar.memory.now)}`);

  await createNodes(plane.client, NODE_COUNT);
  await pod.applySettings({ config, kubelet: { service: 'kubelet' } });
  await metricReaches(pod, 'kubelet_nodes_listed', NODE_COUNT);
  await sleep(2000);
  await measureQuiet(plane, pod);
  console.log(`memory at ${MONITORS} monitors and ${NODE_COUNT} nodes: ${mib(pod.sidecar.memory.now)}`);
  await measureChurn(plane, pod);
}

async function main() {
  const plane = await ControlPlane.start();
  const pod = await LocalPod.create(plane, 'monitoring');
  await listen(stub, pod.port);
  await measure(plane, pod).finally(() => Promise.all([pod.stop(), plane.stop()]));
}

void main().then(() => process.exit());

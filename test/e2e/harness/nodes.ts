import { createHash } from 'node:crypto';

/** Made-up nodes carry this label. They belong on the sealed cluster only. */
export const MADE_UP_LABEL = 'cdk8s-prometheus.test/made-up';

const digest = (seed: string) => createHash('sha256').update(seed).digest('hex');

/** In 198.18.0.0/15, which is set aside for benchmarks. */
export const madeUpAddress = (index: number) => `198.18.${Math.floor(index / 250)}.${(index % 250) + 1}`;

/** A node with no kubelet, of the size of a cloud's (about 13 kB): labels, conditions and the 50 images that one reports. */
export function madeUpNode(index: number, name = `made-up-${index}`): any {
  const time = '2025-01-01T00:00:00Z';
  const condition = (type: string, status: string) => ({
    type,
    status,
    reason: `Kubelet${type}`,
    message: `the kubelet reports ${type} as ${status}`,
    lastHeartbeatTime: time,
    lastTransitionTime: time,
  });
  const image = (number: number) => {
    const repository = `registry.example.com/team-${number % 7}/service-${number}`;
    return { names: [`${repository}@sha256:${digest(`${number}`)}`, `${repository}:v1.${number}.0`], sizeBytes: 9e7 };
  };
  const capacity = { cpu: '16', memory: '65000000Ki', 'ephemeral-storage': '100000000Ki', pods: '110' };
  const labels = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`example.com/trait-${i}`, `value-${i}`]));
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name,
      labels: { ...labels, [MADE_UP_LABEL]: 'true', 'kubernetes.io/hostname': name },
      annotations: { 'csi.volume.kubernetes.io/nodeid': JSON.stringify({ 'disk.example.com': digest(name) }) },
    },
    spec: { providerID: `example://${name}`, taints: [{ key: MADE_UP_LABEL, effect: 'NoSchedule' }] },
    status: {
      addresses: [
        { type: 'InternalIP', address: madeUpAddress(index) },
        { type: 'Hostname', address: name },
      ],
      daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
      capacity,
      allocatable: capacity,
      conditions: [
        ...['MemoryPressure', 'DiskPressure', 'PIDPressure', 'NetworkUnavailable'].map((t) => condition(t, 'False')),
        condition('Ready', 'True'),
      ],
      nodeInfo: {
        machineID: digest(`machine ${name}`).slice(0, 32),
        systemUUID: digest(`system ${name}`).slice(0, 32),
        bootID: digest(`boot ${name}`).slice(0, 32),
        kernelVersion: '6.12.0',
        osImage: 'Linux',
        containerRuntimeVersion: 'containerd://2.0.0',
        kubeletVersion: 'v1.34.3',
        kubeProxyVersion: '',
        operatingSystem: 'linux',
        architecture: 'amd64',
      },
      images: Array.from({ length: 50 }, (_, number) => image(number)),
    },
  };
}

// The API server, with Pod Security, judges what the props come to. Nothing is started.
import { Duration, Size } from 'cdk8s';
import { k8s } from 'cdk8s-plus-28';
import {
  Prometheus,
  PrometheusAgent,
  PrometheusNodeAgent,
  PullPolicy,
  type ScraperOptions,
  Storage,
} from '../../../lib';
import { createNamespace, deleteNamespaces, synthYaml, tryKubectl } from '../harness';

const AMBIGUOUS = [
  'on',
  'off',
  'no',
  'y',
  '0755',
  '0o755',
  '0O7',
  '0X1F',
  '0B1',
  '1e3',
  '1_000',
  '12:30',
  '=',
  '<<',
  '~',
  '2026-01-02',
];
const annotations = Object.fromEntries(AMBIGUOUS.map((value, i) => [`text-${i}`, value]));
const remoteWrite = [{ url: 'https://metrics.example.com/push' }];

const everything: ScraperOptions = {
  annotations,
  labels: { team: 'a' },
  podLabels: { tier: 'gold' },
  podAnnotations: annotations,
  imagePullPolicy: PullPolicy.ALWAYS,
  imagePullSecrets: ['pull'],
  resources: { limits: { memory: k8s.Quantity.fromString('1Gi') } },
  extraArgs: ['--log.level=debug'],
  containers: [
    { name: 'sidecar', env: [{ name: 'NODE_NAME', value: 'x' }], livenessProbe: { exec: { command: ['true'] } } },
  ],
  initContainers: [{ name: 'sidecar-init', resources: { limits: { cpu: k8s.Quantity.fromNumber(1) } } }],
  volumes: [{ name: 'scratch', emptyDir: { sizeLimit: k8s.Quantity.fromString('1Mi') } }],
  volumeMounts: [{ name: 'scratch', mountPath: '/scratch' }],
  secrets: [`${'s'.repeat(69)}a`, `${'s'.repeat(69)}b`],
  configMaps: ['ca.bundle'],
  securityContext: { supplementalGroups: [3000] },
  containerSecurityContext: { runAsUser: 1001 },
  nodeSelector: { pool: 'monitoring' },
  tolerations: [{ key: 'pool', operator: 'Exists' }],
  topologySpreadConstraints: [{ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'ScheduleAnyway' }],
  priorityClassName: 'system-cluster-critical',
  hostAliases: [{ ip: '192.0.2.1', hostnames: ['store.example.test'] }],
  dnsConfig: { options: [{ name: 'ndots', value: '2' }] },
  networkPolicy: {
    ingressFrom: [{ namespaceSelector: {} }],
    egress: [{ ports: [{ port: k8s.IntOrString.fromNumber(53) }] }],
  },
  minReadyDuration: Duration.seconds(30),
  webTlsSecretName: 'tls',
};

afterAll(deleteNamespaces);

test('every pod option passes strict validation and Pod Security, and text stays text', async () => {
  const namespace = await createNamespace('options', { 'pod-security.kubernetes.io/warn': 'restricted' });
  const yaml = synthYaml(namespace, (chart) => {
    const storage = Storage.persistent(Size.gibibytes(1), {
      deleteWhenScaled: true,
      selector: { matchLabels: { a: 'b' } },
    });
    new Prometheus(chart, 'server', {
      ...everything,
      replicas: 2,
      shards: 2,
      storage,
      thanos: {},
      basicAuthSecretName: 'login',
    });
    new PrometheusAgent(chart, 'agent', { ...everything, remoteWrite, storage: Storage.ephemeral(Size.gibibytes(1)) });
    new PrometheusNodeAgent(chart, 'node', { ...everything, remoteWrite, assignedUserIds: true });
  });
  const outcome = await tryKubectl(['apply', '--dry-run=server', '--validate=strict', '-o', 'json', '-f', '-'], yaml);
  expect(outcome).toMatchObject({ code: 0, stderr: expect.not.stringContaining('PodSecurity') });
  const workloads = JSON.parse(outcome.stdout).items.filter(({ apiVersion }: any) => apiVersion === 'apps/v1');
  expect(workloads).toHaveLength(4);
  for (const { spec } of workloads) expect(spec.template.metadata.annotations).toMatchObject(annotations);
});

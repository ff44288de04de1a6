import { graph, type Layout, problems, rate, stat } from './panels';

const sum = (by: string): string => (by ? `sum by (${by})` : 'sum');
const selector = (...matchers: string[]): string => `{${matchers.filter(Boolean).join(',')}}`;
const state = (metric: string, ...matchers: string[]): string =>
  metric + selector('job="kube-state-metrics"', ...matchers);
const cadvisor = (metric: string, ...matchers: string[]): string =>
  metric + selector('job="kubelet"', 'metrics_path="/metrics/cadvisor"', ...matchers);

// Series without a container are a pod's or a node's totals, and would count everything twice.
const CONTAINERS = 'container!="",container!="POD"';
const cpu = (by: string, where = ''): string =>
  `${sum(by)} (${rate(cadvisor('container_cpu_usage_seconds_total', CONTAINERS, where))})`;
// A restarted container's old series lingers beside its new one.
const memory = (by: string, where = ''): string =>
  `${sum(by)} (max by (namespace, pod, container) (${cadvisor('container_memory_working_set_bytes', CONTAINERS, where)}))`;
const throttled = (by: string, where: string): string =>
  ['throttled_periods', 'periods']
    .map((periods) => `${sum(by)} (${rate(cadvisor(`container_cpu_cfs_${periods}_total`, CONTAINERS, where))})`)
    .join(' / ');
const traffic = (direction: string, by: string, where: string): string =>
  `${sum(by)} (${rate(cadvisor(`container_network_${direction}_bytes_total`, where))})`;

/** Finished pods keep their series, but hold nothing. */
const reserved = (kind: 'requests' | 'limits', resource: string, by: string, where = ''): string =>
  `${sum(by)} (${state(`kube_pod_container_resource_${kind}`, `resource="${resource}"`, where)}` +
  ` and on (namespace, pod) ${state('kube_pod_status_phase', 'phase=~"Pending|Running"', where)} == 1)`;
const allocatable = (resource: string): string =>
  `sum(${state('kube_node_status_allocatable', `resource="${resource}"`)})`;
const pods = (phase: string, where = ''): string => `sum(${state('kube_pod_status_phase', `phase="${phase}"`, where)})`;
const restarts = (by: string, where = ''): string =>
  `${sum(by)} (increase(${state('kube_pod_container_status_restarts_total', where)}[1h]))`;
const waiting = (where = ''): string =>
  `max by (namespace, pod, container, reason) (${state('kube_pod_container_status_waiting_reason', where)}) > 0`;

const API_REQUESTS = 'apiserver_request_total{job="apiserver"}';
const API_LATENCY = 'apiserver_request_duration_seconds_bucket{job="apiserver",verb!~"WATCH|CONNECT"}';

export const cluster: Layout = {
  name: 'cluster',
  title: 'Kubernetes / Cluster',
  panels: [
    stat('Nodes', 'short', `count(${state('kube_node_info')})`),
    stat(
      'Nodes not ready',
      'short',
      `sum(${state('kube_node_status_condition', 'condition="Ready",status!="true"')})`,
      1,
    ),
    stat('Pods running', 'short', pods('Running')),
    stat('Pods pending', 'short', pods('Pending'), 1),
    stat('CPU requested', 'percentunit', `${reserved('requests', 'cpu', '')} / ${allocatable('cpu')}`, 0.9),
    stat('Memory requested', 'percentunit', `${reserved('requests', 'memory', '')} / ${allocatable('memory')}`, 0.9),
    problems(
      'Firing alerts',
      'count by (alertname, severity, namespace) (ALERTS{alertstate="firing",alertname!="Watchdog"})',
    ),
    problems('Containers that cannot start', waiting()),
    graph('CPU cores used, by namespace', 'short', { '{{namespace}}': cpu('namespace') }),
    graph('Memory used, by namespace', 'bytes', { '{{namespace}}': memory('namespace') }),
    graph('CPU of the ten busiest nodes', 'percentunit', {
      '{{instance}}': `topk(10, 1 - avg by (instance) (${rate('node_cpu_seconds_total{job="node-exporter",mode="idle"}')}))`,
    }),
    graph('Memory of the ten fullest nodes', 'percentunit', {
      '{{instance}}':
        'topk(10, 1 - node_memory_MemAvailable_bytes{job="node-exporter"} / node_memory_MemTotal_bytes{job="node-exporter"})',
    }),
    graph('API requests, by status', 'reqps', { '{{code}}': `sum by (code) (${rate(API_REQUESTS)})` }),
    graph('API latency, 99th percentile', 's', {
      '{{verb}}': `histogram_quantile(0.99, sum by (verb, le) (${rate(API_LATENCY)}))`,
    }),
  ],
};

const IN_NAMESPACE = 'namespace="$namespace"';
const volume = (measure: string): string =>
  `max by (persistentvolumeclaim) (kubelet_volume_stats_${measure}_bytes{job="kubelet",${IN_NAMESPACE}})`;

export const namespace: Layout = {
  name: 'namespace',
  title: 'Kubernetes / Namespace',
  variables: { namespace: state('kube_namespace_status_phase') },
  panels: [
    stat('Pods running', 'short', pods('Running', IN_NAMESPACE)),
    stat('Pods pending', 'short', pods('Pending', IN_NAMESPACE), 1),
    stat('Pods failed', 'short', pods('Failed', IN_NAMESPACE), 1),
    stat('Restarts in the last hour', 'short', restarts('', IN_NAMESPACE), 1),
    stat('CPU cores requested', 'short', reserved('requests', 'cpu', '', IN_NAMESPACE)),
    stat('Memory requested', 'bytes', reserved('requests', 'memory', '', IN_NAMESPACE)),
    graph('CPU cores used, by pod', 'short', { '{{pod}}': cpu('pod', IN_NAMESPACE) }),
    graph('Memory used, by pod', 'bytes', { '{{pod}}': memory('pod', IN_NAMESPACE) }),
    graph('Traffic received, by pod', 'Bps', { '{{pod}}': traffic('receive', 'pod', IN_NAMESPACE) }),
    graph('Traffic sent, by pod', 'Bps', { '{{pod}}': traffic('transmit', 'pod', IN_NAMESPACE) }),
    graph('Replicas unavailable', 'short', {
      'Deployment {{deployment}}': `max by (deployment) (${state('kube_deployment_status_replicas_unavailable', IN_NAMESPACE)})`,
      'StatefulSet {{statefulset}}': `max by (statefulset) (${state('kube_statefulset_replicas', IN_NAMESPACE)} - ${state('kube_statefulset_status_replicas_ready', IN_NAMESPACE)})`,
    }),
    graph('Volumes, share used', 'percentunit', {
      '{{persistentvolumeclaim}}': `${volume('used')} / ${volume('capacity')}`,
    }),
    graph('CPU periods throttled, by pod', 'percentunit', { '{{pod}}': throttled('pod', IN_NAMESPACE) }),
    problems('Containers that cannot start', waiting(IN_NAMESPACE)),
  ],
};

const IN_POD = `${IN_NAMESPACE},pod="$pod"`;

export const pod: Layout = {
  name: 'pod',
  title: 'Kubernetes / Pod',
  variables: { namespace: state('kube_pod_info'), pod: state('kube_pod_info', IN_NAMESPACE) },
  panels: [
    stat('Age', 's', `time() - max(${state('kube_pod_created', IN_POD)})`),
    stat('Containers', 'short', `count(${state('kube_pod_container_info', IN_POD)})`),
    stat('Containers not ready', 'short', `sum(1 - ${state('kube_pod_container_status_ready', IN_POD)})`, 1),
    stat('Restarts in the last hour', 'short', restarts('', IN_POD), 1),
    stat('CPU cores requested', 'short', reserved('requests', 'cpu', '', IN_POD)),
    stat('Memory requested', 'bytes', reserved('requests', 'memory', '', IN_POD)),
    graph('CPU cores', 'short', {
      '{{container}}': cpu('container', IN_POD),
      '{{container}} request': reserved('requests', 'cpu', 'container', IN_POD),
    }),
    graph('Memory', 'bytes', {
      '{{container}}': memory('container', IN_POD),
      '{{container}} request': reserved('requests', 'memory', 'container', IN_POD),
      '{{container}} limit': reserved('limits', 'memory', 'container', IN_POD),
    }),
    graph('CPU periods throttled', 'percentunit', { '{{container}}': throttled('container', IN_POD) }),
    graph('Traffic', 'Bps', { received: traffic('receive', '', IN_POD), sent: traffic('transmit', '', IN_POD) }),
    problems('Why containers are waiting', waiting(IN_POD)),
    problems(
      'Why containers last ended',
      `max by (container, reason) (${state('kube_pod_container_status_last_terminated_reason', IN_POD)}) > 0`,
    ),
  ],
};

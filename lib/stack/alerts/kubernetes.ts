import { missingJob, ROUNDED, type AlertDefinition } from './definition';

const KUBELET = 'job="kubelet",metrics_path="/metrics"';
/** The other verbs hold their connection open, or take as long as their answer is large. */
const BRIEF_REQUESTS = 'job="apiserver",verb=~"GET|POST|PUT|PATCH|APPLY|DELETE",subresource=~"|status|scale"';

/** The percentage that `part` is of `whole`, where there are enough events for that to mean something. */
function percentOf(part: string, whole: string): string {
  return `100 * sum(rate(${part}[5m])) / (sum(rate(${whole}[5m])) > 0.1)`;
}

/** Components start in no fixed order and fail each other's requests meanwhile. */
function scrapedForAWhile(job: string): string {
  return `and on () up{job="${job}"} offset 10m`;
}

export const KUBELET_ALERTS: readonly AlertDefinition[] = [
  missingJob(
    'KubeletsMissing',
    KUBELET,
    'kubelet',
    "Check the kubelet Service's EndpointSlices, and that Prometheus may reach port 10250 of the nodes.",
  ),
  {
    name: 'KubeletUnreachable',
    severity: 'warning',
    duration: '10m',
    expression: `max by (node) (up{${KUBELET}}) == 0 and on (node) up{${KUBELET}} offset 5m`,
    summary: "Read the error on Prometheus's targets page, then check the node and its kubelet.",
    description: 'The kubelet of node {{ $labels.node }} does not answer scrapes.',
  },
  {
    name: 'KubeletCertificateExpiring',
    severity: 'warning',
    duration: '15m',
    threshold: [3, 'days'],
    expression: `min by (node) (
        {__name__=~"kubelet_certificate_manager_(client|server)_ttl_seconds",job="kubelet"}
      ) / 86400 < THRESHOLD`,
    summary:
      "Approve the node's pending requests in `kubectl get csr`, or read its kubelet's log for why rotation fails.",
    description: `A certificate of the kubelet of node {{ $labels.node }} expires in about ${ROUNDED} days.`,
  },
];

export const API_SERVER_ALERTS: readonly AlertDefinition[] = [
  missingJob(
    'ApiServerMissing',
    'job="apiserver"',
    'API server',
    "Try `kubectl get --raw /readyz`. If that answers, read the error on Prometheus's targets page.",
  ),
  {
    name: 'ApiServerFailingRequests',
    severity: 'critical',
    duration: '10m',
    threshold: [5, 'percent'],
    expression: `${percentOf('apiserver_request_total{job="apiserver",code=~"5.."}', 'apiserver_request_total{job="apiserver"}')}
      > THRESHOLD ${scrapedForAWhile('apiserver')}`,
    summary: 'Check etcd, the admission webhooks, and `kubectl get apiservices` for one that is unavailable.',
    description: `The API server fails ${ROUNDED}% of its requests.`,
  },
  {
    name: 'ApiServerSlow',
    severity: 'warning',
    duration: '15m',
    threshold: [5, 'percent'],
    // Prometheus 3 rewrites le="1" as le="1.0".
    expression: `100 - ${percentOf(
      `apiserver_request_duration_seconds_bucket{${BRIEF_REQUESTS},le=~"1|1[.]0"}`,
      `apiserver_request_duration_seconds_count{${BRIEF_REQUESTS}}`,
    )}
      > THRESHOLD ${scrapedForAWhile('apiserver')}`,
    summary: 'Look for a slow admission webhook, a client that floods the server, or a slow disk under etcd.',
    description: `${ROUNDED}% of the API server's requests for single objects take over a second.`,
  },
];

export const CORE_DNS_ALERTS: readonly AlertDefinition[] = [
  missingJob(
    'CoreDnsMissing',
    'job="coredns"',
    'CoreDNS pod',
    'Check the CoreDNS pods in kube-system; without them no pod can resolve a name.',
  ),
  {
    name: 'CoreDnsFailingQueries',
    severity: 'critical',
    duration: '10m',
    threshold: [5, 'percent'],
    expression: `${percentOf('coredns_dns_responses_total{job="coredns",rcode="SERVFAIL"}', 'coredns_dns_responses_total{job="coredns"}')}
      > THRESHOLD ${scrapedForAWhile('coredns')}`,
    summary: "Read CoreDNS's log for the failing names, and check the resolvers that it forwards to.",
    description: `CoreDNS answers ${ROUNDED}% of queries with SERVFAIL.`,
  },
];

export const SCHEDULER_ALERTS = [
  missingJob(
    'SchedulerMissing',
    'job="kube-scheduler"',
    'scheduler',
    'Check that kube-scheduler runs and listens beyond loopback; without it new pods get no node.',
  ),
];

export const CONTROLLER_MANAGER_ALERTS = [
  missingJob(
    'ControllerManagerMissing',
    'job="kube-controller-manager"',
    'controller manager',
    'Check that kube-controller-manager runs and listens beyond loopback; without it lost pods are not replaced.',
  ),
];

export const KUBE_PROXY_ALERTS = [
  missingJob(
    'KubeProxyMissing',
    'job="kube-proxy"',
    'kube-proxy',
    "Check that kube-proxy runs and serves metrics beyond loopback; without it Services' routes go stale.",
  ),
];

export const ETCD_ALERTS: readonly AlertDefinition[] = [
  missingJob('EtcdMissing', 'job="etcd"', 'etcd member', 'Check that etcd runs and serves metrics beyond loopback.'),
  {
    name: 'EtcdWithoutLeader',
    severity: 'critical',
    duration: '2m',
    expression: 'max by (instance) (etcd_server_has_leader{job="etcd"}) == 0',
    summary: 'Bring back a majority of the members, and check the network between them.',
    description: 'The etcd member {{ $labels.instance }} has no leader, and so takes no writes.',
  },
  {
    name: 'EtcdNearlyFull',
    severity: 'critical',
    duration: '10m',
    threshold: [85, 'percent'],
    expression: `100 * max by (instance) (
        etcd_mvcc_db_total_size_in_bytes{job="etcd"} / (etcd_server_quota_backend_bytes{job="etcd"} > 0)
      ) > THRESHOLD`,
    summary:
      'Defragment the member, delete unneeded objects or raise its quota; at the quota the cluster turns read-only.',
    description: `The etcd member {{ $labels.instance }} has used ${ROUNDED}% of its quota.`,
  },
];

/** For each alert, series that make it fire, and series close to those that do not. One sample a minute. */

export const MINUTES = 75;

type Series = Record<string, string>;

export interface AlertCase {
  readonly fires: Series;
  /** Of the one alert that fires, without `severity`. */
  readonly labels: Record<string, string>;
  readonly description: string;
  readonly quiet: Series;
}

const steady = (value: number) => `${value}x${MINUTES}`;
const growing = (perMinute: number, from = 0) => `${from}${perMinute < 0 ? '' : '+'}${perMinute}x${MINUTES}`;
const NOW = MINUTES * 60;
const DAY = 86400;

type Samples = Record<string, number | string>;

/** Metrics, each with or without labels of its own, that share some labels. A number is a steady value. */
export function series(shared: Record<string, string>, samples: Samples): Series {
  const common = Object.entries(shared).map(([name, value]) => `${name}="${value}"`);
  return Object.fromEntries(
    Object.entries(samples).map(([selector, values]) => {
      const [metric, own] = selector.split(/[{}]/);
      const labels = [...common, ...(own ? [own] : [])];
      return [`${metric}{${labels}}`, typeof values === 'number' ? steady(values) : values];
    }),
  );
}

/** The cases of one object: `labels` reach the alert, `others` do not, and `quiet` is laid over `fires`. */
function about(labels: Record<string, string>, others: Record<string, string> = {}) {
  const shared = { ...labels, ...others };
  return (description: string, fires: Samples, quiet: Samples): AlertCase => ({
    labels,
    description,
    fires: series(shared, fires),
    quiet: series(shared, { ...fires, ...quiet }),
  });
}

/** The job's targets vanish after half an hour; or one of two is down. */
function missing(labels: Record<string, string>, what: string): AlertCase {
  return {
    labels: {},
    description: `Prometheus can scrape no ${what}.`,
    fires: { ...series(labels, { up: '1x30 stale' }), ...series({ job: 'other' }, { up: 1 }) },
    quiet: series(labels, { 'up{instance="a"}': 0, 'up{instance="b"}': 1 }),
  };
}

const KSM = { job: 'kube-state-metrics' };
const KUBELET = { job: 'kubelet', metrics_path: '/metrics' };
const PROMETHEUS = { namespace: 'monitoring', job: 'prometheus-main', instance: 'p0' };
const ALERTMANAGER = { namespace: 'monitoring', job: 'alertmanager-main' };

const machine = about({ instance: 'n1' }, { job: 'node-exporter' });
const disk = about({ instance: 'n1', mountpoint: '/' }, { job: 'node-exporter', fstype: 'ext4' });
const volume = about({ namespace: 'shop', persistentvolumeclaim: 'data' }, KUBELET);
const container = about({ namespace: 'shop', pod: 'web-0', container: 'app' }, KSM);
const workload = (kind: string) => about({ namespace: 'shop', [kind]: 'web' }, KSM);
const kubelet = about({ node: 'n1' }, KUBELET);
const apiServer = about({}, { job: 'apiserver' });
const etcd = about({ instance: 'e1' }, { job: 'etcd' });
const probe = about({ namespace: 'shop', job: 'sites', instance: 'https://shop.example' });
const prometheus = about(PROMETHEUS);

export const CASES: Record<string, AlertCase> = {
  TargetDown: about({ namespace: 'shop', job: 'web' })(
    '50% of the targets of job web cannot be scraped.',
    { 'up{instance="a"}': 0, 'up{instance="b"}': 1 },
    { 'up{instance="a"}': '1x69 0x5' },
  ),

  PrometheusReloadFailing: prometheus(
    'prometheus-main at p0 could not load its newest configuration.',
    { prometheus_config_last_reload_successful: 0 },
    { prometheus_config_last_reload_successful: '0x70 1x4' },
  ),
  PrometheusRulesFailing: about({ ...PROMETHEUS, rule_group: 'shop.yml;orders' })(
    'prometheus-main at p0 cannot evaluate a rule of shop.yml;orders.',
    { prometheus_rule_evaluation_failures_total: growing(2) },
    { prometheus_rule_evaluation_failures_total: '0x61 1x13' },
  ),
  PrometheusStorageFailing: prometheus(
    'prometheus-main at p0 fails to write or to compact its data.',
    { prometheus_tsdb_wal_writes_failed_total: 0, prometheus_tsdb_compactions_failed_total: '0x10 1x64' },
    { prometheus_tsdb_compactions_failed_total: 1 },
  ),
  PrometheusScrapesOverLimit: prometheus(
    'prometheus-main at p0 discards whole scrapes for their size.',
    {
      prometheus_target_scrapes_exceeded_sample_limit_total: 0,
      prometheus_target_scrapes_exceeded_body_size_limit_total: growing(2),
    },
    { prometheus_target_scrapes_exceeded_body_size_limit_total: 40 },
  ),
  PrometheusRemoteWriteLagging: about({ ...PROMETHEUS, remote_name: 'central' })(
    'prometheus-main at p0 is behind with its remote write central.',
    {
      prometheus_remote_storage_queue_highest_sent_timestamp_seconds: 600,
      prometheus_remote_storage_samples_pending: 900,
    },
    { prometheus_remote_storage_queue_highest_sent_timestamp_seconds: growing(60) },
  ),

  AlertmanagerMissing: missing(ALERTMANAGER, 'Alertmanager'),
  AlertmanagerNotReached: prometheus(
    'prometheus-main at p0 finds no Alertmanager, or drops alerts on the way to it.',
    {
      prometheus_notifications_alertmanagers_discovered: 2,
      prometheus_notifications_dropped_total: growing(1),
      process_start_time_seconds: 0,
    },
    { prometheus_notifications_dropped_total: 3 },
  ),
  AlertmanagerReloadFailing: about({ ...ALERTMANAGER, instance: 'a0' })(
    'alertmanager-main at a0 could not load its newest configuration.',
    { alertmanager_config_last_reload_successful: 0 },
    { alertmanager_config_last_reload_successful: 1 },
  ),
  AlertmanagerDeliveryFailing: about({ ...ALERTMANAGER, integration: 'slack' })(
    'alertmanager-main fails to deliver 25% of its notifications by slack.',
    {
      'alertmanager_notifications_failed_total{reason="other"}': growing(5),
      alertmanager_notifications_total: growing(20),
    },
    { 'alertmanager_notifications_failed_total{reason="other"}': growing(1) },
  ),

  NodeExporterMissing: missing({ job: 'node-exporter' }, 'node-exporter'),
  NodeCpuSaturated: machine(
    'The processors of node n1 are 95% busy.',
    { 'node_cpu_seconds_total{cpu="0",mode="idle"}': 0, 'node_cpu_seconds_total{cpu="1",mode="idle"}': growing(6) },
    { 'node_cpu_seconds_total{cpu="1",mode="idle"}': growing(18) },
  ),
  NodeMemoryNearlyFull: machine(
    'Node n1 uses 93% of its memory, not counting caches.',
    { node_memory_MemAvailable_bytes: 7, node_memory_MemTotal_bytes: 100 },
    { node_memory_MemAvailable_bytes: 9 },
  ),
  NodeClockAdrift: machine(
    'The clock of node n1 is off by 300ms.',
    { node_timex_offset_seconds: -0.3 },
    { node_timex_offset_seconds: 0.2 },
  ),
  NodeConntrackNearlyFull: machine(
    'The connection table of node n1 is 86% full.',
    { node_nf_conntrack_entries: 86, node_nf_conntrack_entries_limit: 100 },
    { node_nf_conntrack_entries: 84 },
  ),

  NodeDiskNearlyFull: disk(
    '/ on node n1 is 96% full.',
    { node_filesystem_avail_bytes: 4, node_filesystem_size_bytes: 100, node_filesystem_readonly: 0 },
    { node_filesystem_readonly: 1 },
  ),
  NodeDiskFullSoon: disk(
    '/ on node n1 will be full in about 10 hours at the present rate.',
    { node_filesystem_avail_bytes: growing(-1, 675), node_filesystem_size_bytes: 5000 },
    { node_filesystem_avail_bytes: growing(-0.25, 675) },
  ),
  NodeDiskInodesNearlyUsed: disk(
    '/ on node n1 has used 100% of its inodes.',
    { node_filesystem_files_free: 0, node_filesystem_files: 100 },
    // Some file systems have no fixed number of inodes.
    { node_filesystem_files: 0 },
  ),
  VolumeNearlyFull: volume(
    'The volume of claim shop/data is 96% full.',
    { kubelet_volume_stats_available_bytes: 4, kubelet_volume_stats_capacity_bytes: 100 },
    { kubelet_volume_stats_available_bytes: 6 },
  ),
  VolumeFullSoon: volume(
    'The volume of claim shop/data will be full in about 10 hours at the present rate.',
    { kubelet_volume_stats_available_bytes: growing(-1, 675), kubelet_volume_stats_capacity_bytes: 5000 },
    { kubelet_volume_stats_capacity_bytes: 1000 },
  ),
  VolumeInodesNearlyUsed: volume(
    'The volume of claim shop/data has used 91% of its inodes.',
    { kubelet_volume_stats_inodes_free: 9, kubelet_volume_stats_inodes: 100 },
    { kubelet_volume_stats_inodes_free: 11 },
  ),

  KubeStateMetricsMissing: missing(KSM, 'kube-state-metrics'),
  NodeNotReady: about({ node: 'n1' }, KSM)(
    'Node n1 is not ready.',
    {
      'kube_node_status_condition{condition="Ready",status="false"}': 0,
      'kube_node_status_condition{condition="Ready",status="unknown"}': 1,
      kube_node_spec_unschedulable: 0,
      kube_node_created: 0,
    },
    { kube_node_spec_unschedulable: 1 },
  ),
  NodeUnderPressure: about({ node: 'n1', condition: 'DiskPressure' }, KSM)(
    'Node n1 reports DiskPressure.',
    { 'kube_node_status_condition{status="true"}': 1, 'kube_node_status_condition{status="false"}': 0 },
    { 'kube_node_status_condition{status="true"}': 0, 'kube_node_status_condition{status="false"}': 1 },
  ),
  ContainerKeepsRestarting: container(
    'Container app of pod shop/web-0 restarted about 6 times in half an hour.',
    { kube_pod_container_status_restarts_total: growing(0.2) },
    { kube_pod_container_status_restarts_total: '0x49 1+1x9 10x15' },
  ),
  ContainerOutOfMemory: container(
    'Container app of pod shop/web-0 was killed for lack of memory.',
    {
      'kube_pod_container_status_last_terminated_reason{reason="OOMKilled"}': 1,
      kube_pod_container_status_restarts_total: '1x70 2x4',
    },
    { kube_pod_container_status_restarts_total: '1x40 2x34' },
  ),
  PodStuckPending: workload('pod')(
    'Pod shop/web has not started.',
    { 'kube_pod_status_phase{phase="Pending"}': 1, kube_pod_created: 0 },
    { kube_pod_created: NOW - 120 },
  ),
  DeploymentShortOfPods: workload('deployment')(
    'Deployment shop/web lacks 2 of its ready pods.',
    { kube_deployment_spec_replicas: 3, kube_deployment_status_replicas_available: 1, kube_deployment_created: 0 },
    { kube_deployment_status_replicas_available: 4 },
  ),
  StatefulSetShortOfPods: workload('statefulset')(
    'StatefulSet shop/web lacks 1 of its ready pods.',
    { kube_statefulset_replicas: 3, kube_statefulset_status_replicas_ready: 2, kube_statefulset_created: 0 },
    { kube_statefulset_status_replicas_ready: 3 },
  ),
  DaemonSetShortOfPods: workload('daemonset')(
    'DaemonSet shop/web lacks 1 of its ready pods.',
    {
      kube_daemonset_status_desired_number_scheduled: 3,
      kube_daemonset_status_number_ready: 2,
      kube_daemonset_created: 0,
    },
    { kube_daemonset_status_number_ready: 3 },
  ),
  DeploymentRolloutStalled: workload('deployment')(
    'The rollout of Deployment shop/web has passed its deadline.',
    { 'kube_deployment_status_condition{condition="Progressing",status="false"}': 1 },
    {
      'kube_deployment_status_condition{condition="Progressing",status="false"}': 0,
      'kube_deployment_status_condition{condition="Progressing",status="true"}': 1,
    },
  ),
  JobFailed: workload('job_name')(
    'Job shop/web has used up its retries or its time.',
    { 'kube_job_failed{condition="true"}': 1 },
    { 'kube_job_failed{condition="true"}': 0, 'kube_job_failed{condition="false"}': 1 },
  ),
  AutoscalerAtMaximum: workload('horizontalpodautoscaler')(
    'Autoscaler shop/web is at its limit of 5 pods.',
    {
      kube_horizontalpodautoscaler_status_desired_replicas: 5,
      kube_horizontalpodautoscaler_spec_max_replicas: 5,
      kube_horizontalpodautoscaler_spec_min_replicas: 2,
    },
    { kube_horizontalpodautoscaler_spec_min_replicas: 5 },
  ),

  KubeletsMissing: missing(KUBELET, 'kubelet'),
  KubeletUnreachable: kubelet('The kubelet of node n1 does not answer scrapes.', { up: 0 }, { up: 1 }),
  KubeletCertificateExpiring: kubelet(
    'A certificate of the kubelet of node n1 expires in about 2 days.',
    {
      kubelet_certificate_manager_client_ttl_seconds: 90 * DAY,
      kubelet_certificate_manager_server_ttl_seconds: 2 * DAY,
    },
    { kubelet_certificate_manager_server_ttl_seconds: 4 * DAY },
  ),

  ApiServerMissing: missing({ job: 'apiserver' }, 'API server'),
  ApiServerFailingRequests: apiServer(
    'The API server fails 10% of its requests.',
    { up: 1, 'apiserver_request_total{code="200"}': growing(90), 'apiserver_request_total{code="503"}': growing(10) },
    { 'apiserver_request_total{code="503"}': growing(4), 'apiserver_request_total{code="404"}': growing(50) },
  ),
  ApiServerSlow: apiServer(
    "10% of the API server's requests for single objects take over a second.",
    {
      up: 1,
      'apiserver_request_duration_seconds_bucket{verb="GET",le="1.0"}': growing(90),
      'apiserver_request_duration_seconds_count{verb="GET"}': growing(100),
      'apiserver_request_duration_seconds_count{verb="GET",subresource="log"}': growing(100),
      'apiserver_request_duration_seconds_count{verb="WATCH"}': growing(100),
    },
    { 'apiserver_request_duration_seconds_bucket{verb="GET",le="1.0"}': growing(96) },
  ),

  CoreDnsMissing: missing({ job: 'coredns' }, 'CoreDNS pod'),
  CoreDnsFailingQueries: about({}, { job: 'coredns' })(
    'CoreDNS answers 10% of queries with SERVFAIL.',
    {
      up: 1,
      'coredns_dns_responses_total{rcode="NXDOMAIN"}': growing(90),
      'coredns_dns_responses_total{rcode="SERVFAIL"}': growing(10),
    },
    // Too few queries to tell.
    {
      'coredns_dns_responses_total{rcode="NXDOMAIN"}': growing(1),
      'coredns_dns_responses_total{rcode="SERVFAIL"}': growing(1),
    },
  ),

  SchedulerMissing: missing({ job: 'kube-scheduler' }, 'scheduler'),
  ControllerManagerMissing: missing({ job: 'kube-controller-manager' }, 'controller manager'),
  KubeProxyMissing: missing({ job: 'kube-proxy' }, 'kube-proxy'),
  EtcdMissing: missing({ job: 'etcd' }, 'etcd member'),
  EtcdWithoutLeader: etcd(
    'The etcd member e1 has no leader, and so takes no writes.',
    { etcd_server_has_leader: 0 },
    { etcd_server_has_leader: '1x74 0' },
  ),
  EtcdNearlyFull: etcd(
    'The etcd member e1 has used 86% of its quota.',
    { etcd_mvcc_db_total_size_in_bytes: 86, etcd_server_quota_backend_bytes: 100 },
    { etcd_mvcc_db_total_size_in_bytes: 84 },
  ),

  ProbeFailing: probe(
    'The probe of https://shop.example in job sites fails.',
    { probe_success: 0 },
    { probe_success: '1x72 0x2' },
  ),
  ProbeCertificateExpiring: probe(
    'A certificate of https://shop.example expires in about 13 days.',
    { probe_ssl_earliest_cert_expiry: NOW + 13 * DAY },
    { probe_ssl_earliest_cert_expiry: `${NOW + 13 * DAY}x70 ${NOW + 90 * DAY}x4` },
  ),
};

import { graph, type Layout, problems, rate, stat } from './panels';

const OWN_JOBS = '{job=~"(prometheus|prom-agent|alertmanager|thanos)-.+"}';
const byPod = (expr: string): string => `sum by (pod) (${expr})`;

export const stack: Layout = {
  name: 'stack',
  title: 'Monitoring / Stack',
  panels: [
    stat('Targets', 'short', 'count(up)'),
    stat('Targets down', 'short', 'sum(1 - up)', 1),
    stat('Series', 'short', 'max(prometheus_tsdb_head_series)'),
    stat('Failed reloads', 'short', 'sum(1 - prometheus_config_last_reload_successful)', 1),
    stat('Alertmanagers found', 'short', 'min(prometheus_notifications_alertmanagers_discovered)'),
    stat('Active silences', 'short', 'max(alertmanager_silences{state="active"})'),
    problems('Targets down', 'count by (job, namespace, instance) (up == 0)'),
    graph('Samples per scrape, ten largest jobs', 'short', {
      '{{job}}': 'topk(10, sum by (job) (scrape_samples_post_metric_relabeling))',
    }),
    graph('Series', 'short', { '{{pod}}': byPod('prometheus_tsdb_head_series') }),
    graph('Samples ingested', 'ops', { '{{pod}}': byPod(rate('prometheus_tsdb_head_samples_appended_total')) }),
    graph('Memory', 'bytes', {
      '{{pod}} {{container}}': `sum by (pod, container) (process_resident_memory_bytes${OWN_JOBS})`,
    }),
    graph('Storage', 'bytes', {
      '{{pod}}': byPod('prometheus_tsdb_storage_blocks_bytes + prometheus_tsdb_wal_storage_size_bytes'),
    }),
    graph('Slowest scrape, ten slowest jobs', 's', { '{{job}}': 'topk(10, max by (job) (scrape_duration_seconds))' }),
    graph('Slowest rule group, share of its interval', 'percentunit', {
      '{{pod}}': 'max by (pod) (prometheus_rule_group_last_duration_seconds / prometheus_rule_group_interval_seconds)',
    }),
    graph('Alerts in Alertmanager', 'short', { '{{state}}': 'max by (state) (alertmanager_alerts)' }),
    graph('Notifications', 'ops', {
      sent: `sum(${rate('alertmanager_notifications_total')})`,
      failed: `sum(${rate('alertmanager_notifications_failed_total')})`,
    }),
  ],
};

export const probes: Layout = {
  name: 'probes',
  title: 'Monitoring / Probes',
  panels: [
    problems('Failing', 'count by (job, instance) (probe_success == 0)'),
    graph('Success', 'percentunit', { '{{instance}}': 'avg by (instance) (probe_success)' }),
    graph('Duration', 's', { '{{instance}}': 'max by (instance) (probe_duration_seconds)' }),
    graph('Time until the certificate expires', 's', {
      '{{instance}}': 'min by (instance) (probe_ssl_earliest_cert_expiry) - time()',
    }),
  ],
};

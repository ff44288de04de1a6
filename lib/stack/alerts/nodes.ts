import { missingJob, ROUNDED, type AlertDefinition } from './definition';

const JOB = 'job="node-exporter"';
const IDLE = `node_cpu_seconds_total{${JOB},mode="idle"}`;

export const NODE_ALERTS: readonly AlertDefinition[] = [
  missingJob(
    'NodeExporterMissing',
    JOB,
    'node-exporter',
    'Restore the node-exporter DaemonSet; until then no node or disk alert can fire.',
  ),
  {
    name: 'NodeCpuSaturated',
    severity: 'warning',
    duration: '30m',
    threshold: [90, 'percent'],
    expression: `100 - 100 * avg by (instance) (rate(${IDLE}[10m])) > THRESHOLD
      and on (instance) ${IDLE} offset 10m`,
    summary: 'Find the busiest pods on the node, and raise their CPU requests or add nodes.',
    description: `The processors of node {{ $labels.instance }} are ${ROUNDED}% busy.`,
  },
  {
    name: 'NodeMemoryNearlyFull',
    severity: 'warning',
    duration: '10m',
    threshold: [92, 'percent'],
    expression: `100 - 100 * min by (instance) (
        node_memory_MemAvailable_bytes{${JOB}} / node_memory_MemTotal_bytes{${JOB}}
      ) > THRESHOLD`,
    summary: 'Move pods off the node or correct their memory requests, before the kernel kills some.',
    description: `Node {{ $labels.instance }} uses ${ROUNDED}% of its memory, not counting caches.`,
  },
  {
    name: 'NodeClockAdrift',
    severity: 'warning',
    duration: '15m',
    threshold: [0.25, 'seconds'],
    expression: `max by (instance) (abs(node_timex_offset_seconds{${JOB}})) > THRESHOLD`,
    summary: "Check the node's time service and its route to the time servers; tokens and leases depend on the clock.",
    description: 'The clock of node {{ $labels.instance }} is off by {{ humanizeDuration $value }}.',
  },
  {
    name: 'NodeConntrackNearlyFull',
    severity: 'warning',
    duration: '5m',
    threshold: [85, 'percent'],
    expression: `100 * max by (instance) (
        node_nf_conntrack_entries{${JOB}} / (node_nf_conntrack_entries_limit{${JOB}} > 0)
      ) > THRESHOLD`,
    summary: 'Find the pod that opens so many connections, or raise nf_conntrack_max; a full table drops packets.',
    description: `The connection table of node {{ $labels.instance }} is ${ROUNDED}% full.`,
  },
];

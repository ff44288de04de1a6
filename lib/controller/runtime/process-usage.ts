import type { Metrics } from './metrics';

/** Not under the usual `process_` names, which queries about Prometheus would pick up from the same pod. */
export function reportProcessUsage(metrics: Metrics): void {
  const memory = metrics.gauge('resident_memory_bytes', 'Resident memory of the sidecar.');
  const cpu = metrics.counter('cpu_seconds_total', 'CPU time that the sidecar has used.');
  let counted = 0;
  metrics.beforeScrape(() => {
    const { user, system } = process.cpuUsage();
    cpu.inc({}, (user + system - counted) / 1e6);
    counted = user + system;
    memory.set(process.memoryUsage.rss());
  });
}

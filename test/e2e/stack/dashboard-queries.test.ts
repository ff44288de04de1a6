// The test cluster's kubelet measures no container, so promtool judges those queries on series of a known shape.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../harness';
import { queriesOf } from './support';

const CADVISOR = 'job="kubelet",metrics_path="/metrics/cadvisor",namespace="shop",pod="cart-0"';
const VOLUME = 'job="kubelet",metrics_path="/metrics",namespace="shop",persistentvolumeclaim="data"';
const SERIES = {
  [`container_cpu_usage_seconds_total{${CADVISOR},container="app"}`]: '0+15x10',
  [`container_cpu_usage_seconds_total{${CADVISOR},container="proxy"}`]: '0+30x10',
  [`container_memory_working_set_bytes{${CADVISOR},container="app",id="/new"}`]: '100x10',
  [`container_memory_working_set_bytes{${CADVISOR},container="proxy"}`]: '20x10',
  [`container_cpu_cfs_periods_total{${CADVISOR},container="app"}`]: '0+600x10',
  [`container_cpu_cfs_throttled_periods_total{${CADVISOR},container="app"}`]: '0+150x10',
  [`container_network_receive_bytes_total{${CADVISOR},interface="eth0"}`]: '0+600x10',
  [`container_network_transmit_bytes_total{${CADVISOR},interface="eth0"}`]: '0+1200x10',
  [`kubelet_volume_stats_used_bytes{${VOLUME}}`]: '30x10',
  [`kubelet_volume_stats_capacity_bytes{${VOLUME}}`]: '120x10',
  // None of these may count: the pod's totals, a container before its restart, and the kubelet's other path.
  [`container_cpu_usage_seconds_total{${CADVISOR}}`]: '0+45x10',
  [`container_memory_working_set_bytes{${CADVISOR}}`]: '120x10',
  [`container_memory_working_set_bytes{${CADVISOR},container="app",id="/old"}`]: '90x10',
  [`container_cpu_usage_seconds_total{${CADVISOR.replace('cadvisor', 'resource')},container="app"}`]: '0+15x10',
};
/** The sum of each query's lines. */
const TOTALS: Record<string, number> = {
  'cluster: CPU cores used, by namespace A': 0.75,
  'cluster: Memory used, by namespace A': 120,
  'namespace: CPU cores used, by pod A': 0.75,
  'namespace: Memory used, by pod A': 120,
  'namespace: Traffic received, by pod A': 10,
  'namespace: Traffic sent, by pod A': 20,
  'namespace: Volumes, share used A': 0.25,
  'namespace: CPU periods throttled, by pod A': 0.25,
  'pod: CPU cores A': 0.75,
  'pod: Memory A': 120,
  'pod: CPU periods throttled A': 0.25,
  'pod: Traffic A': 10,
  'pod: Traffic B': 20,
};

test.each(['promtool', 'promtool-2'])('%s finds the right values for containers and volumes', async (promtool) => {
  const queries = (['cluster', 'namespace', 'pod'] as const)
    .flatMap((name) => queriesOf(name, { __rate_interval: '4m', namespace: 'shop', pod: 'cart-0' }))
    .filter(({ expr }) => /\b(container|kubelet_volume)_\w+\{/.test(expr));
  expect(queries.map(({ title }) => title)).toEqual(Object.keys(TOTALS));

  const tests = [
    {
      interval: '1m',
      input_series: Object.entries(SERIES).map(([series, values]) => ({ series, values })),
      promql_expr_test: queries.map(({ title, expr }) => ({
        expr: `round(sum(${expr}), 1 / 1024)`,
        eval_time: '10m',
        exp_samples: [{ labels: '{}', value: TOTALS[title] }],
      })),
    },
  ];
  const folder = mkdtempSync(join(tmpdir(), 'dashboards-'));
  writeFileSync(join(folder, 'tests.yml'), JSON.stringify({ tests }));
  const { code, stdout, stderr } = await run(promtool, ['test', 'rules', join(folder, 'tests.yml')]);
  rmSync(folder, { recursive: true });
  expect({ code, output: stdout + stderr }).toEqual({ code: 0, output: expect.stringContaining('SUCCESS') });
});

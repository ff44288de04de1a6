// Compiles 1,000 and 10,000 monitors, and renders them again as the sidecar does after a change.
import { compile, compileBase, createContext, defaultScraper, renderConfig } from '../../lib/compiler';

/** Each size compiles this many in all, so that both pay their share of garbage collection. */
const TOTAL = 50_000;
const HIGHEST_RATIO = 12;

/** Each has a regex of its own, so that no cache of verdicts helps. */
function monitor(index: number, round: number): object {
  const endpoint = {
    port: 'metrics',
    interval: '30s',
    authorization: { credentials: { name: `token-${index}`, key: 'token' } },
    relabelings: [{ sourceLabels: ['__meta_kubernetes_pod_node_name'], targetLabel: 'node' }],
    metricRelabelings: [{ action: 'drop', sourceLabels: ['__name__'], regex: `(go|app${index}r${round})_.+` }],
  };
  const [kind, endpoints] = index % 4 === 0 ? ['PodMonitor', 'podMetricsEndpoints'] : ['ServiceMonitor', 'endpoints'];
  return {
    apiVersion: 'monitoring.coreos.com/v1',
    kind,
    metadata: { name: `app-${index}`, namespace: `team-${index % 100}` },
    spec: { selector: { matchLabels: { app: `app-${index}` } }, [endpoints]: [endpoint] },
  };
}

/** Processor time, which other programs on the machine disturb less than elapsed time. */
function timed<T>(work: () => T): { result: T; ms: number } {
  const before = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(before);
  return { result, ms: (user + system) / 1000 };
}

const base = compileBase(createContext(defaultScraper()));

function measure(count: number, round: number) {
  const monitors = Array.from({ length: count }, (_, index) => monitor(index, round * count));
  const compiled = timed(() => compile(monitors));
  const { fragments, diagnostics } = compiled.result;
  if (fragments.length !== count || diagnostics.length > 0) throw new Error('Not every monitor compiled');
  const rendered = timed(() => Buffer.byteLength(renderConfig(base, fragments, ({ fileName }) => fileName)));
  return { compile: compiled.ms, render: rendered.ms, bytes: rendered.result };
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;

measure(5000, TOTAL);
const [small, large] = [1000, 10_000].map((count) => {
  const rounds = Array.from({ length: TOTAL / count }, (_, round) => measure(count, round));
  const [compileMs, renderMs] = (['compile', 'render'] as const).map((key) => mean(rounds.map((round) => round[key])));
  const size = `${(rounds[0].bytes / 1e6).toFixed(1)} MB`;
  console.log(`${count} monitors: compile ${compileMs.toFixed(0)} ms, render again ${renderMs.toFixed(1)} ms, ${size}`);
  return compileMs;
});
console.log(`Ten times the work takes ${(large / small).toFixed(1)} times the time (at most ${HIGHEST_RATIO})`);
if (large / small > HIGHEST_RATIO) process.exitCode = 1;

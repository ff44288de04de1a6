import type { Problem } from '../model/diagnostic';
import { childPath } from '../model/json';
import { isMonitoringKind, MONITORING_GROUP } from '../model/kinds';
import { isLabelKey, isLabelValue } from '../model/names';
import { error, warning } from './input';
import { type Entry, titleOf } from './inventory';
import { append } from './loose';

/** A chart stamps its namespace on these too, and the API server ignores it. */
const CLUSTER_SCOPED = ['Namespace', 'ClusterRole', 'ClusterRoleBinding', 'CustomResourceDefinition', 'APIService'];

/** Finds the objects that would overwrite an earlier one. */
export class Duplicates {
  private readonly seen = new Map<string, Entry[]>();

  public problems(entry: Entry): Problem[] {
    const { group, kind, name, source } = entry;
    if (name === '' || kind === '') return [];
    const key = `${group}/${kind}/${CLUSTER_SCOPED.includes(kind) ? '' : entry.namespace}/${name}`;
    const earlier = this.seen.get(key)?.filter((other) => canMeet(other, entry));
    const sibling = earlier?.find((other) => other.source.chart === source.chart);
    if (!sibling) append(this.seen, key, entry);
    if (!earlier?.length) return [];
    const message = `there is a ${titleOf(entry)} already, and one would replace the other; give this one another name`;
    const isMonitor = isMonitoringKind(kind);
    if (sibling) {
      const harmless = !isMonitor && JSON.stringify(sibling.manifest) === JSON.stringify(entry.manifest);
      return [(harmless ? warning : error)('duplicate-object', 'metadata.name', message)];
    }
    // Users' own charts, and those without a namespace, are often one for each cluster or stage.
    if (!(source.ours || isMonitor) || entry.namespace === undefined) return [];
    const doubt = `${message}, unless chart "${earlier[0].source.chart}" goes to another cluster`;
    return [warning('duplicate-object', 'metadata.name', doubt)];
  }
}

/** Monitors that are embedded in different scrapers, and nothing else, are never in one place. */
function canMeet({ source: a }: Entry, { source: b }: Entry): boolean {
  const onlyEmbedded = [a, b].every(
    ({ embeddedIn, declaredFor }) => embeddedIn?.length && embeddedIn.length === declaredFor?.length,
  );
  return !onlyEmbedded || Boolean(a.embeddedIn?.some((scraper) => b.embeddedIn?.includes(scraper)));
}

const LONGEST_NAME = 253;
const LONGEST_LABEL = 63;
/** Its pods get a label of that name and 11 more characters. */
const LONGEST_STATEFUL_SET = 52;
const STATEFUL_SET_PREFIXES = new Map([
  ['Prometheus', 'prometheus-'],
  ['PrometheusAgent', 'prom-agent-'],
  ['Alertmanager', 'alertmanager-'],
]);

/** Names and labels of the monitoring group that Kubernetes would refuse. */
export function nameProblems({ group, kind, name, labels, spec }: Entry): Problem[] {
  if (group !== MONITORING_GROUP) return [];
  const problems: Problem[] = [];
  const prefix = spec.mode === 'DaemonSet' ? undefined : STATEFUL_SET_PREFIXES.get(kind);
  const suffix = Number(spec.shards) > 1 ? `-shard-${Number(spec.shards) - 1}` : '';
  const longest = prefix ? LONGEST_STATEFUL_SET - prefix.length - suffix.length : LONGEST_NAME;
  if (name.length > longest) {
    const why = prefix ? `, so that StatefulSet ${prefix}NAME${suffix} can have pods` : '';
    problems.push(
      error('name-too-long', 'metadata.name', `it has ${name.length} characters; use at most ${longest}${why}`),
    );
  }
  for (const [key, value] of Object.entries(labels)) {
    if (typeof value !== 'string' || (isLabelKey(key) && isLabelValue(value))) continue;
    const path = childPath('metadata.labels', key);
    if (value.length > LONGEST_LABEL) {
      problems.push(
        error('name-too-long', path, `the value has ${value.length} characters; use at most ${LONGEST_LABEL}`),
      );
    } else {
      const remedy = 'use letters, digits, "-", "_" and ".", with a letter or digit at each end';
      problems.push(error('invalid-value', path, `${key}="${value}" is not a Kubernetes label; ${remedy}`));
    }
  }
  return problems;
}

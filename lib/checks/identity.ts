import type { Code } from '../diagnostics/codes';
import { append, asNumeric, childPath } from '../formats/json';
import { isLabelKey, isLabelValue } from '../formats/names';
import { nearestName } from '../formats/text';
import { isMonitoringKind, MONITORING_GROUP, MONITORING_KINDS } from '../schema/kinds';
import { defineCheck, type Issue, issue } from './definition';
import { type Entry, titleOf } from './inventory';
import { WORKLOAD_KINDS } from './pods';

/** A chart stamps its namespace on these too, and the API server ignores it. */
const CLUSTER_SCOPED = ['Namespace', 'ClusterRole', 'ClusterRoleBinding', 'CustomResourceDefinition', 'APIService'];

/** A grant is named after its monitor, which is reported in its place. */
const MONITOR_GRANT = new RegExp(`:(${MONITORING_KINDS.join('|')}|AlertmanagerConfig):`, 'i');

/** The objects that would overwrite another. Ours are blamed before others', since only ours fail a synth. */
export const duplicateObjects = defineCheck({
  run({ inventory: { entries } }, report) {
    const seen = new Map<string, Entry[]>();
    const ours = entries.filter(({ source }) => source.ours);
    for (const entry of entries.filter(({ source }) => !source.ours).concat(ours)) {
      const { group, kind, name, source } = entry;
      if (name === '' || kind === '' || (source.ours && MONITOR_GRANT.test(name))) continue;
      const key = `${group}/${kind}/${CLUSTER_SCOPED.includes(kind) ? '' : entry.namespace}/${name}`;
      const earlier = seen.get(key)?.filter((other) => canMeet(other, entry)) ?? [];
      const sibling = earlier.find((other) => other.source.chart === source.chart);
      if (!sibling) append(seen, key, entry);
      const problem = earlier.length > 0 ? duplicateProblem(entry, sibling ?? earlier[0]) : undefined;
      if (problem) report(entry, problem);
    }
  },
});

function duplicateProblem(entry: Entry, other: Entry): Issue | undefined {
  const message = `there is a ${titleOf(entry)} already, and one would replace the other; give this one another name`;
  const isMonitor = isMonitoringKind(entry.kind);
  if (other.source.chart === entry.source.chart) {
    // Of two equal workloads, whoever wrote them gets one.
    const runs = isMonitor || WORKLOAD_KINDS.includes(entry.kind) || STATEFUL_SET_PREFIXES.has(entry.kind);
    const harmless = !runs && JSON.stringify(other.manifest) === JSON.stringify(entry.manifest);
    return issue('duplicate-object', 'metadata.name', message, !harmless);
  }
  // Users' own charts, and those without a namespace, are often one for each cluster or stage.
  if (!(entry.source.ours || isMonitor) || entry.namespace === undefined) return undefined;
  return issue(
    'duplicate-object',
    'metadata.name',
    `${message}, unless "${other.source.chart}" goes to another cluster`,
    false,
  );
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
export const STATEFUL_SET_PREFIXES = new Map([
  ['Prometheus', 'prometheus-'],
  ['PrometheusAgent', 'prom-agent-'],
  ['Alertmanager', 'alertmanager-'],
]);

/** Names and labels of the monitoring group that Kubernetes would refuse. */
export const validNames = defineCheck({
  codes: {
    'name-too-long': [
      'error',
      'names',
      'A name is longer than 253 characters, or a label value is longer than 63. For a StatefulSet that the operator would create, the limit is 52.',
      'Shorten it.',
    ],
  },
  run({ inventory }, report) {
    for (const entry of inventory.entries) if (entry.group === MONITORING_GROUP) report(entry, ...nameProblems(entry));
  },
});

function nameProblems({ kind, name, labels, spec }: Entry): Issue<'name-too-long' | Code>[] {
  const problems: Issue<'name-too-long' | Code>[] = [];
  const prefix = spec.mode === 'DaemonSet' ? undefined : STATEFUL_SET_PREFIXES.get(kind);
  const suffix = asNumeric(spec.shards) > 1 ? `-shard-${asNumeric(spec.shards) - 1}` : '';
  const longest = prefix ? LONGEST_STATEFUL_SET - prefix.length - suffix.length : LONGEST_NAME;
  if (name.length > longest) {
    const why = prefix ? `, so that StatefulSet ${prefix}NAME${suffix} can have pods` : '';
    problems.push(
      issue('name-too-long', 'metadata.name', `it has ${name.length} characters; use at most ${longest}${why}`),
    );
  }
  for (const [key, value] of Object.entries(labels)) {
    if (isLabelKey(key) && isLabelValue(value)) continue;
    const path = childPath('metadata.labels', key);
    if (value.length > LONGEST_LABEL) {
      problems.push(
        issue('name-too-long', path, `the value has ${value.length} characters; use at most ${LONGEST_LABEL}`),
      );
    } else {
      const remedy = 'use letters, digits, "-", "_" and ".", with a letter or digit at each end';
      problems.push(issue('invalid-value', path, `${key}="${value}" is not a valid Kubernetes label; ${remedy}`));
    }
  }
  return problems;
}

/** Whether it is one of the five kinds, or a misspelling of one, which the compiler will name. */
export function isMeantAsMonitor({ group, kind }: Entry): boolean {
  return (
    group === MONITORING_GROUP &&
    (isMonitoringKind(kind) || (!STATEFUL_SET_PREFIXES.has(kind) && nearestName(kind, MONITORING_KINDS) !== undefined))
  );
}

import { wantedNamespaces } from '../compiler/discovery/namespaces';
import type { Problem } from '../model/diagnostic';
import type { JsonObject } from '../model/json';
import { clean } from '../model/schema/clean';
import { labelSelector, namespaceSelector } from '../model/schema/references';
import type { Scraper } from '../model/scraper';
import { formatSelector, type Labels, type LabelSelector, selectorProblems } from '../model/selectors';
import type { Filters } from './filters';
import { error, warning } from './input';
import type { Entry } from './inventory';
import type { Where } from './label-index';
import { listed, mapAt } from './loose';

/** What a ServiceMonitor or PodMonitor looks for, and where. */
export interface Search {
  readonly monitor: Entry;
  readonly selector: LabelSelector;
  readonly where: Where;
}

/** One port of one Service or workload that an endpoint scrapes. */
export interface Scrape {
  readonly path: string;
  readonly endpoint: JsonObject;
  readonly target: Entry;
  readonly port: string | number;
  /** The Service that leads to it. */
  readonly via?: Entry;
}

export interface Outcome {
  readonly problems: Problem[];
  readonly scrapes: Scrape[];
}

/** None where a selector is malformed, which the compiler reports. */
export function searchOf(monitor: Entry, scraper: Scraper): Search | undefined {
  const selector = clean(labelSelector, monitor.spec.selector);
  const namespaces = clean(namespaceSelector, monitor.spec.namespaceSelector ?? {}).value;
  if (!selector.value || !namespaces) return undefined;
  if (selector.problems.length > 0 || selectorProblems(selector.value, '').length > 0) return undefined;
  const wanted = wantedNamespaces(scraper, monitor.namespace ?? '', namespaces);
  return { monitor, selector: selector.value, where: wanted === 'all' ? undefined : wanted.filter(Boolean) };
}

/**
 * The verdict on a selector that matches nothing in the input. What it is after may be in another repo, so this is
 * quiet where the input has nothing of the kind there, and an error only in the monitor's own namespace.
 *
 * @param elsewhere what it would match in other namespaces
 * @param neighbours everything of the kind where it looks
 */
export function nothingMatches(
  { monitor, selector, where }: Search,
  noun: string,
  elsewhere: readonly Entry[],
  neighbours: readonly Entry[],
): Problem[] {
  const miss = `${formatSelector(selector) || 'it'} matches no ${noun} in ${where ? where.join(', ') || 'its namespace' : 'any namespace'}`;
  const ownNamespace = where?.every((namespace) => namespace === monitor.namespace);
  const report = (certain: boolean | undefined, hint: string): Problem[] => {
    const message = `${miss}; ${hint}; if another repo makes the ${noun}, suppress this`;
    return [(certain ? error : warning)('selector-matches-nothing', 'spec.selector', message)];
  };
  if (elsewhere.length > 0) {
    const namespaces = listed([...new Set(elsewhere.map(({ namespace }) => namespace))], String);
    return report(
      ownNamespace && monitor.namespace !== undefined,
      `it would in ${namespaces}, so look there or move the monitor`,
    );
  }
  const candidates = neighbours.filter(({ source }) => !source.ours);
  if (candidates.length === 0 || !where) return [];
  const show = ({ name, labels }: Entry): string => `${name} (${telling(labels, selector) || 'no labels'})`;
  return report(ownNamespace, `select by the labels of ${listed(candidates, show)}`);
}

const MOST_LABELS_SHOWN = 3;

/** A chart puts many labels on each object. Those that the selector asks about say the most. */
function telling(labels: Labels, { matchLabels = {} }: LabelSelector): string {
  const all = Object.entries(labels);
  const asked = all.filter(([key]) => Object.hasOwn(matchLabels, key));
  return formatSelector({
    matchLabels: Object.fromEntries(asked.length > 0 ? asked : all.slice(0, MOST_LABELS_SHOWN)),
  });
}

/** An imported class drops `undefined` values before anything can see them. What remains is the empty map. */
export function emptiedSelector({ monitor, selector }: Search, filters: readonly Filters[]): Problem[] {
  const { matchLabels, matchExpressions } = selector;
  if (monitor.source.ours || !matchLabels || matchExpressions?.length) return [];
  if (Object.keys(matchLabels).length > 0 || filters.every(({ name, opaque }) => name || opaque)) return [];
  const [key] = Object.keys(mapAt(monitor.spec, 'selector', 'matchLabels'));
  const cause = key ? `"${key}" has no value` : 'it is empty, as when a value is undefined';
  const message = `${cause}, so everything is selected; give a label, or write selector: {} to mean that`;
  return [warning('undefined-label', 'spec.selector.matchLabels', message)];
}

export function looksLikeNumber(port: unknown): port is string {
  return typeof port === 'string' && /^\d+$/.test(port);
}

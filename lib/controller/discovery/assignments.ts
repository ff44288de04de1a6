import {
  type Crowd,
  CROWDED_WORK,
  type Search,
  type SearchingFragment,
  searchKey,
} from '../../compiler/discovery/crowding';
import { append } from '../../formats/json';
import { formatSelector, type LabelSelector } from '../../schema/selectors';

/**
 * Each job in a view relabels the targets of the others, and each view costs Prometheus about 0.7 MiB. So views are
 * small, and grow only where a search would have many.
 */
const selectorsPerView = (monitors: number): number => Math.min(Math.max(Math.ceil(monitors / 64), 3), 8);
/** Far below CROWDED_WORK, so that a search near the limit does not go back and forth. */
const UNCROWDED_WORK = CROWDED_WORK / 4;

/**
 * A job whose discovery is replaced has no targets until the new one has listed them. So the jobs of a view that is
 * `starting` or `ending` have both the view and the API server. Prometheus merges equal targets.
 */
export type Phase = 'starting' | 'serving' | 'ending';

export interface Assignment {
  readonly id: number;
  readonly search: Search;
  /** It takes all selectors that name no value, since each of those may match nearly everything. */
  readonly broad: boolean;
  phase: Phase;
  /** The keys of its monitors. */
  monitors: string[];
}

/** Which view each monitor has. For the same reason as above, a monitor keeps its view for as long as its search. */
export class Assignments {
  constructor(
    public views: Assignment[] = [],
    public lastId = 0,
  ) {}

  /** `firstPhase` is that of the views of a search that becomes crowded. */
  update(crowds: ReadonlyMap<string, Crowd>, enabled: boolean, firstPhase: Phase): void {
    const bySearch = new Map<string, Assignment[]>();
    for (const view of this.views) append(bySearch, searchKey(view.search), view);
    this.views = [...crowds].flatMap(([key, crowd]) => {
      const views = bySearch.get(key) ?? [];
      const wasIndexed = views.some(({ phase }) => phase !== 'ending');
      const isIndexed = enabled && crowd.work >= (wasIndexed ? UNCROWDED_WORK : CROWDED_WORK);
      if (isIndexed !== wasIndexed) for (const view of views) view.phase = isIndexed ? firstPhase : 'ending';

      const present = new Set(crowd.monitors.map((monitor) => monitor.key));
      for (const view of views) view.monitors = view.monitors.filter((monitor) => present.delete(monitor));
      if (isIndexed && present.size > 0) this.place(crowd, views, wasIndexed ? 'serving' : firstPhase);
      return views.filter(({ monitors }) => monitors.length > 0);
    });
  }

  remove(view: Assignment): void {
    this.views = this.views.filter((other) => other !== view);
  }

  /** Gives a view to each monitor that has none. Those with equal selectors share one. */
  private place({ search, monitors }: Crowd, views: Assignment[], phase: Phase): void {
    const viewOf = new Map(views.flatMap((view) => view.monitors.map((key) => [key, view] as const)));
    const capacity = selectorsPerView(monitors.length);
    const bySelector = new Map<string, Assignment>();
    const sizes = new Map<Assignment, number>();
    const count = ({ search: { selector } }: SearchingFragment, view: Assignment): void => {
      const text = formatSelector(selector);
      if (bySelector.get(text) !== view) sizes.set(view, (sizes.get(view) ?? 0) + 1);
      bySelector.set(text, view);
    };
    for (const monitor of monitors) if (viewOf.has(monitor.key)) count(monitor, viewOf.get(monitor.key)!);

    for (const monitor of monitors.filter(({ key }) => !viewOf.has(key))) {
      const { selector } = monitor.search;
      const broad = isBroad(selector);
      let view =
        bySelector.get(formatSelector(selector)) ??
        views.find((one) => one.broad === broad && (broad || (sizes.get(one) ?? 0) < capacity));
      if (!view) views.push((view = { id: ++this.lastId, search, broad, phase, monitors: [] }));
      view.monitors.push(monitor.key);
      count(monitor, view);
    }
  }
}

function isBroad({ matchLabels = {}, matchExpressions = [] }: LabelSelector): boolean {
  return Object.keys(matchLabels).length === 0 && !matchExpressions.some(({ operator }) => operator === 'In');
}

import { append, type Labels } from '../formats/json';
import { type LabelSelector, matchesSelector } from '../schema/selectors';

export interface Labelled {
  readonly name: string;
  /** Absent where the manifest leaves it to `kubectl`, so that it may turn out to be any. */
  readonly namespace?: string;
  readonly labels: Labels;
}

/** Absent for every namespace. */
export type Where = readonly string[] | undefined;

/** Finds objects by selector without looking at each, which would make the checks quadratic. */
export class LabelIndex<T extends Labelled> {
  public readonly isEmpty: boolean;
  private readonly everywhere: Shelf<T>;
  private readonly byNamespace = new Map<string | undefined, Shelf<T>>();

  constructor(items: readonly T[]) {
    this.isEmpty = items.length === 0;
    this.everywhere = new Shelf(items);
    const groups = new Map<string | undefined, T[]>();
    for (const item of items) append(groups, item.namespace, item);
    for (const [namespace, group] of groups) this.byNamespace.set(namespace, new Shelf(group));
  }

  public select(where: Where, selector: LabelSelector, name?: string): T[] {
    if (!where) return this.everywhere.select(selector, name);
    const found: T[] = [];
    for (const namespace of new Set<string | undefined>(where).add(undefined)) {
      for (const item of this.byNamespace.get(namespace)?.select(selector, name) ?? []) found.push(item);
    }
    return found;
  }
}

/** Each index is made when it is first needed. */
class Shelf<T extends Labelled> {
  private byName?: Map<string, T[]>;
  private byLabel?: Map<string, T[]>;

  constructor(private readonly items: readonly T[]) {}

  public select(selector: LabelSelector, name: string | undefined): T[] {
    const candidates = name === undefined ? this.withRarestLabel(selector) : this.named(name);
    return candidates.filter(({ labels }) => matchesSelector(selector, labels));
  }

  private named(name: string): readonly T[] {
    this.byName ??= this.index((item) => [item.name]);
    return this.byName.get(name) ?? [];
  }

  private withRarestLabel({ matchLabels = {} }: LabelSelector): readonly T[] {
    const byLabel = (this.byLabel ??= this.index(({ labels }) => terms(labels)));
    const lists = terms(matchLabels).map((term): readonly T[] => byLabel.get(term) ?? []);
    return lists.reduce((a, b) => (b.length < a.length ? b : a), this.items);
  }

  private index(keysOf: (item: T) => string[]): Map<string, T[]> {
    const index = new Map<string, T[]>();
    for (const item of this.items) for (const key of keysOf(item)) append(index, key, item);
    return index;
  }
}

function terms(labels: Labels): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

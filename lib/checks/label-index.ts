import { type Labels, type LabelSelector, matchesSelector } from '../model/selectors';
import { append } from './loose';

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
  /** By `namespace term`. The namespace is `*` for all and empty for none; the term is a label, a name or empty. */
  private readonly postings = new Map<string, T[]>();

  public add(item: T): void {
    const terms = ['', `@${item.name}`, ...Object.entries(item.labels).map(([key, value]) => `${key}=${value}`)];
    for (const term of terms) {
      append(this.postings, `* ${term}`, item);
      append(this.postings, `${item.namespace ?? ''} ${term}`, item);
    }
  }

  public select(where: Where, selector: LabelSelector, name?: string): T[] {
    const labels = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
    const terms = name === undefined ? labels : [`@${name}`];
    return (where ? [...new Set(where), ''] : ['*']).flatMap((namespace) => {
      const lists = ['', ...terms].map((term) => this.postings.get(`${namespace} ${term}`) ?? []);
      const shortest = lists.reduce((a, b) => (b.length <= a.length ? b : a));
      return shortest.filter((item) => (name ?? item.name) === item.name && matchesSelector(selector, item.labels));
    });
  }
}

// The chart's values, and what became of each.
import { childPath, isJsonObject, ownValue } from '../../formats/json';

export type Verdict =
  | { readonly outcome: 'translated'; readonly reason?: undefined }
  | { readonly outcome: 'not-needed' | 'not-translated'; readonly reason: string };

/** A value has no place in the program. The message says why, and never quotes the value. */
export class Untranslatable extends Error {}

export function giveUp(reason: string): never {
  throw new Untranslatable(reason);
}

/** Turns a value into that of a prop, or gives up. */
export type Conversion<T> = (value: unknown) => T;

/** Helm's templates treat these as absent. */
export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isJsonObject(value) ? Object.values(value).every(isEmpty) : value == null || value === '';
}

/** One place in the values. A verdict on it holds for all beneath it that has none of its own. */
export class Key {
  public verdict?: Verdict;
  private readonly known = new Map<string | number, Key>();

  constructor(
    public readonly value: unknown,
    public readonly steps: readonly (string | number)[] = [],
  ) {}

  public get path(): string {
    return this.steps.reduce<string>(childPath, '');
  }

  /** The paths from the top to this key. */
  public get ancestry(): string[] {
    return this.steps.map((_, index) => this.steps.slice(0, index + 1).reduce<string>(childPath, ''));
  }

  public get name(): string {
    return String(this.steps.at(-1));
  }

  public get isSet(): boolean {
    return !isEmpty(this.value);
  }

  public at(...names: string[]): Key {
    return names.reduce<Key>(
      (key, name) => key.child(name, isJsonObject(key.value) ? ownValue(key.value, name) : undefined),
      this,
    );
  }

  /** The fields of a map. */
  public get fields(): Key[] {
    return isJsonObject(this.value) ? Object.keys(this.value).map((name) => this.at(name)) : [];
  }

  public get items(): Key[] {
    return Array.isArray(this.value) ? this.value.map((item, index) => this.child(index, item)) : [];
  }

  /** What Helm's `range` visits, which takes a list and a map alike. */
  public get entries(): Key[] {
    return [...this.fields, ...this.items];
  }

  /** The converted value. Nothing where it is not set, or cannot be converted. */
  public take<T>(convert: Conversion<T>): T | undefined {
    if (!this.isSet) return undefined;
    return this.attempt(() => {
      const converted = convert(this.value);
      this.translated();
      return converted;
    });
  }

  /** Runs work on the keys beneath. If that gives up, none of them is translated. */
  public attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error;
      this.known.clear();
      this.notTranslated(error.message);
      return undefined;
    }
  }

  /** Translates it if it has one of these values, which the program has without a word. */
  public same(...values: unknown[]): boolean {
    const isSame = values.some((value) => JSON.stringify(value) === JSON.stringify(this.value));
    if (isSame) this.translated();
    return isSame;
  }

  /** A switch, as Helm's `if` reads it. */
  public isOn(byDefault = false): boolean {
    this.translated();
    return this.value === undefined ? byDefault : Boolean(this.value);
  }

  public translated(): void {
    this.verdict = { outcome: 'translated' };
  }

  public notNeeded(reason: string): void {
    this.verdict = { outcome: 'not-needed', reason };
  }

  public notTranslated(reason: string): void {
    this.verdict = { outcome: 'not-translated', reason };
  }

  private child(step: string | number, value: unknown): Key {
    if (!this.known.has(step)) this.known.set(step, new Key(value, [...this.steps, step]));
    return this.known.get(step)!;
  }
}

/** Each item's result, without those that are given up. */
export function eachOf<T>(keys: readonly Key[], work: (key: Key) => T | undefined): T[] {
  return keys.flatMap((key) => (key.isSet ? (key.attempt(() => work(key)) ?? []) : []));
}

/** Long enough for a watch to deliver a write; short, since a relist may skip the version that we wait for. */
const TRUST_MS = 5000;

export interface Versioned {
  readonly name: string;
  readonly version?: string;
}

interface Write<T> {
  /** `undefined` after a delete. */
  readonly result: T | undefined;
  /** The versions that it replaced, `undefined` standing for "did not exist". */
  readonly replaced: ReadonlySet<string | undefined>;
  readonly expiry: NodeJS.Timeout;
}

/** Lays our own writes over a cache that has not seen them yet, so that no pass plans from what it just replaced. */
export class RecentWrites<T extends Versioned> {
  private readonly writes = new Map<string, Write<T>>();

  constructor(private readonly onExpiry: () => void) {}

  record(name: string, before: T | undefined, result: T | undefined): void {
    const replaced = new Set(this.writes.get(name)?.replaced).add(before?.version);
    this.forget(name);
    const expiry = setTimeout(() => {
      this.forget(name);
      this.onExpiry();
    }, TRUST_MS).unref();
    this.writes.set(name, { result, replaced, expiry });
  }

  over(cached: readonly T[]): Map<string, T> {
    const objects = new Map(cached.map((object) => [object.name, object]));
    for (const [name, { result, replaced }] of this.writes) {
      const version = objects.get(name)?.version;
      if (version === result?.version || !replaced.has(version)) this.forget(name);
      else if (result) objects.set(name, result);
      else objects.delete(name);
    }
    return objects;
  }

  private forget(name: string): void {
    clearTimeout(this.writes.get(name)?.expiry);
    this.writes.delete(name);
  }
}

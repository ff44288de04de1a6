import type { ServerResponse } from 'node:http';
import { type Entry, parseId, type Plural, RESOURCES } from './objects';
import type { SentLog } from './sent-log';

/** More deletions than these are not kept for a Prometheus that is away. It lists again. */
const MOST_UNSENT_DELETIONS = 10_000;
const JSON_TYPE = { 'content-type': 'application/json' };
const INITIAL_EVENTS_END = '"annotations":{"k8s.io/initial-events-end":"true"}}}';
const EXPIRED = { apiVersion: 'v1', kind: 'Status', status: 'Failure', reason: 'Expired', code: 410 };

let lastVersion = 0;

/** From the clock, so that those of a new process follow those of the last. */
function nextVersion(): number {
  return (lastVersion = Math.max(lastVersion + 1, Date.now() * 1000));
}

/** One resource of one view, served by the list and watch protocol of the API server. */
export class Feed {
  /** In the order of their versions. One without an entry is a deletion that a client may not know yet. */
  private readonly items = new Map<string, { readonly entry?: Entry; readonly version: number }>();
  private deletions = 0;
  private version = nextVersion();
  /** The oldest version that a watch can continue from. */
  private floor = this.version;
  /** Each watch, with the version that it has been sent. */
  private readonly watches = new Map<ServerResponse, number>();
  private isFlushDue = false;

  constructor(
    private readonly name: string,
    private readonly plural: Plural,
    private readonly log: SentLog,
    /** Whether Prometheus makes targets of its objects. */
    private readonly isMain: boolean,
  ) {
    const sent = log.open(name, () => ({ floor: this.floor, ids: this.items.keys() }));
    this.floor = sent?.floor ?? this.floor;
    for (const id of sent?.ids ?? []) this.record(id, undefined);
  }

  get isWatched(): boolean {
    return this.watches.size > 0;
  }

  has(id: string): boolean {
    return this.items.get(id)?.entry !== undefined;
  }

  /** An entry is sent again even if it has not changed. `undefined` deletes it. */
  put(id: string, entry: Entry | undefined): void {
    if (!entry && !this.has(id)) return;
    if (!this.items.has(id)) this.log.note(this.name, id);
    this.record(id, entry);
    if (this.isFlushDue) return;
    this.isFlushDue = true;
    setImmediate(() => this.flush());
  }

  list(response: ServerResponse): void {
    const { apiVersion, kind } = RESOURCES[this.plural];
    const head = `"apiVersion":"${apiVersion}","kind":"${kind}List","metadata":{"resourceVersion":"${this.version}"}`;
    const standIns = this.standIns();
    const items = [...this.objects(), ...standIns.map((id) => this.object(this.version, nameOnly(id)))];
    // They are deleted after the version of this list, so the watch that follows it removes them.
    for (const id of standIns) this.record(id, undefined);
    this.log.save();
    response.writeHead(200, JSON_TYPE).end(`{${head},"items":[${items.join(',')}]}`);
  }

  /** Without a version, it starts with all objects and a bookmark, as newer clients ask in place of a list. */
  watch(response: ServerResponse, from: number | undefined): void {
    response.writeHead(200, JSON_TYPE).flushHeaders();
    if (from === undefined) {
      const events = this.objects().map((object) => event('ADDED', object));
      this.log.save();
      response.write(events.join('') + event('BOOKMARK', this.object(this.version, INITIAL_EVENTS_END)));
    }
    this.watches.set(response, from ?? this.version);
    response.on('close', () => this.watches.delete(response)).on('drain', () => this.flush());
    this.flush();
  }

  close(): void {
    for (const response of this.watches.keys()) response.end();
    this.watches.clear();
    this.log.close(this.name);
  }

  /** Objects with only a name, which make no target. */
  private standIns(): string[] {
    // Prometheus 2 crashes if a node that it holds is missing from a list.
    const gone = this.plural === 'nodes' ? [...this.items.keys()].filter((id) => !this.has(id)) : [];
    // After a reload, it keeps a job's old targets until discovery reports an object.
    return this.isMain && this.items.size === this.deletions ? [`${this.plural}/none/(none)`] : gone;
  }

  private record(id: string, entry: Entry | undefined): void {
    if (this.items.has(id) && !this.has(id)) this.deletions--;
    if (!entry) this.deletions++;
    this.items.delete(id);
    this.items.set(id, { entry, version: (this.version = nextVersion()) });
  }

  /** A client that does not read is sent nothing more. It gets the latest of each object once it reads again. */
  private flush(): void {
    this.isFlushDue = false;
    for (const [response, sent] of this.watches) {
      if (sent === this.version || response.writableNeedDrain) continue;
      if (sent >= this.floor && sent < this.version) {
        this.log.save();
        response.write(this.eventsSince(sent));
        this.watches.set(response, this.version);
      } else {
        response.end(event('ERROR', JSON.stringify(EXPIRED)));
        this.watches.delete(response);
      }
    }
    const allKnow = this.isWatched && [...this.watches.values()].every((sent) => sent === this.version);
    if (this.deletions > (allKnow ? 0 : MOST_UNSENT_DELETIONS)) this.forgetDeletions();
  }

  private forgetDeletions(): void {
    for (const [id, { entry, version }] of this.items) {
      if (entry) continue;
      this.items.delete(id);
      this.floor = version;
    }
    this.deletions = 0;
  }

  private eventsSince(sent: number): string {
    let events = '';
    for (const [id, { entry, version }] of this.items) {
      if (version <= sent) continue;
      events += event(entry ? 'MODIFIED' : 'DELETED', this.object(version, entry?.tail ?? nameOnly(id)));
    }
    return events;
  }

  private objects(): string[] {
    return [...this.items.values()].flatMap(({ entry, version }) => (entry ? this.object(version, entry.tail) : []));
  }

  private object(version: number, tail: string): string {
    const { apiVersion, kind } = RESOURCES[this.plural];
    return `{"apiVersion":"${apiVersion}","kind":"${kind}","metadata":{"resourceVersion":"${version}",${tail}`;
  }
}

function event(type: string, object: string): string {
  return `{"type":"${type}","object":${object}}\n`;
}

function nameOnly(id: string): string {
  const { name, namespace } = parseId(id);
  return `${JSON.stringify({ name, namespace }).slice(1)}}`;
}

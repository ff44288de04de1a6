import type { ServerResponse } from 'node:http';
import type { Timing } from '../config/timing';
import { Feed } from './feed';
import { type Entry, parseId, type Plural } from './objects';
import type { SentLog } from './sent-log';

/**
 * The part of a search that a few monitors could match: their slices, Endpoints or pods, and what those refer to.
 *
 * Prometheus reads each resource over a connection of its own, and makes a slice's targets from the pods that it has
 * at that moment. It does not make them again when a pod arrives later. So related objects are sent first and removed
 * last, and a slice is sent once more after a change of its pods, in case it overtook them.
 */
export class View {
  private readonly feeds: ReadonlyMap<Plural, Feed>;
  private readonly main: Feed;
  private readonly relatedFeeds: readonly Feed[];
  private readonly shown = new Map<string, Entry>();
  /** For each related object, the shown ones that refer to it. */
  private readonly users = new Map<string, Set<string>>();
  /** Main objects whose change waits for the related ones to be sent. */
  private readonly held = new Set<string>();
  private toRepeat = new Set<string>();
  private unused = new Set<string>();
  private readonly waiting = new Map<ServerResponse, { feed: Feed; answer: (feed: Feed) => void }>();
  private isFilled = false;
  private isClosed = false;
  private nextRelease?: NodeJS.Timeout;

  constructor(
    id: number,
    resources: readonly Plural[],
    private readonly lookUp: (id: string) => Entry | undefined,
    log: SentLog,
    private readonly timing: Timing,
  ) {
    this.feeds = new Map(
      resources.map((plural, index) => [plural, new Feed(`${id}/${plural}`, plural, log, index === 0)]),
    );
    [this.main, ...this.relatedFeeds] = [...this.feeds.values()];
  }

  get isWatched(): boolean {
    return this.main.isWatched && this.relatedFeeds.every((feed) => feed.isWatched);
  }

  /** Makes it hold just these. Until the first call, every request waits: an empty answer would remove targets. */
  fill(entries: ReadonlyMap<string, Entry>): void {
    for (const id of this.shown.keys()) if (!entries.has(id)) this.show(id, undefined);
    for (const [id, entry] of entries) this.show(id, entry);
    this.isFilled = true;
    this.answer(this.relatedFeeds);
    if (this.waiting.size > 0) this.releaseSoon();
  }

  /** Adds or changes one main object. `undefined` removes it. */
  show(id: string, entry: Entry | undefined): void {
    const before = this.shown.get(id);
    if (before === entry) return;
    if (entry) this.shown.set(id, entry);
    else this.shown.delete(id);
    const related = new Set(entry?.related);
    for (const other of related) this.use(other, id);
    for (const other of before?.related ?? []) if (!related.has(other)) this.stopUsing(other, id);
    this.hold(id);
  }

  /** Passes on the change of a related object, if it has that one. */
  refresh(id: string): void {
    const users = this.users.get(id);
    if (!users) return;
    const entry = this.lookUp(id);
    this.feedOf(id)?.put(id, entry);
    if (!entry && users.size === 0) this.forget(id);
    if (!entry || parseId(id).plural !== 'pods') return;
    for (const user of users) {
      this.toRepeat.add(user);
      this.hold(user);
    }
  }

  /** Calls `answer` once the feed may be read. Returns false where it has no such resource. */
  serve(plural: Plural, response: ServerResponse, answer: (feed: Feed) => void): boolean {
    const feed = this.feeds.get(plural);
    if (!feed) return false;
    this.waiting.set(response, { feed, answer });
    response.on('close', () => this.waiting.delete(response));
    if (this.isFilled) this.answer(this.relatedFeeds);
    this.releaseSoon();
    return true;
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.nextRelease);
    for (const response of this.waiting.keys()) response.destroy();
    for (const feed of this.feeds.values()) feed.close();
  }

  private feedOf(id: string): Feed | undefined {
    return this.feeds.get(parseId(id).plural);
  }

  private use(id: string, user: string): void {
    if (!this.feedOf(id)) return;
    const users = this.users.get(id) ?? new Set<string>();
    const isFirst = users.size === 0;
    this.users.set(id, users.add(user));
    if (isFirst) this.refresh(id);
  }

  private stopUsing(id: string, user: string): void {
    const users = this.users.get(id);
    if (!users?.delete(user) || users.size > 0) return;
    if (this.feedOf(id)?.has(id)) this.unused.add(id);
    else this.forget(id);
  }

  private forget(id: string): void {
    this.users.delete(id);
    this.unused.delete(id);
    this.feedOf(id)?.put(id, undefined);
  }

  private hold(id: string): void {
    if (this.shown.has(id) || this.main.has(id)) this.held.add(id);
    else for (const ids of [this.held, this.toRepeat]) ids.delete(id);
    this.releaseSoon();
  }

  private releaseSoon(): void {
    if (this.isClosed) return;
    this.nextRelease ??= setTimeout(() => this.release(), this.relatedFeeds.length > 0 ? this.timing.viewLeadMs : 0);
  }

  private release(): void {
    this.nextRelease = undefined;
    if (!this.isFilled || !this.relatedFeeds.every((feed) => feed.isWatched)) return;
    for (const id of this.held) this.main.put(id, this.shown.get(id));
    this.held.clear();
    this.answer([this.main]);

    const { toRepeat, unused } = this;
    if (toRepeat.size + unused.size === 0) return;
    [this.toRepeat, this.unused] = [new Set(), new Set()];
    setTimeout(() => {
      for (const id of toRepeat) this.hold(id);
      for (const id of unused) if (this.users.get(id)?.size === 0 && !this.unused.has(id)) this.forget(id);
    }, this.timing.viewRepeatMs).unref();
  }

  private answer(feeds: readonly Feed[]): void {
    for (const [response, { feed, answer }] of this.waiting) {
      if (!feeds.includes(feed)) continue;
      this.waiting.delete(response);
      answer(feed);
    }
  }
}

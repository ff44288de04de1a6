import { type ApiObject, Lazy } from 'cdk8s';
import { Construct } from 'constructs';
import { beforeSynth, forgetManifest } from '../cdk8s/lifecycle';
import { readManifest } from '../cdk8s/manifest';
import { KubeObject, lazy, RenderedOnce } from '../cdk8s/objects';
import { SUPPRESS_ANNOTATION, suppressionLines } from '../checks/suppression';
import { error, type Problem } from '../diagnostics/diagnostic';
import { refuse, refuseErrors, settingsInForce } from '../findings/report';
import { type JsonObject, mapAt } from '../formats/json';
import { type IMonitor, type IScraper, isScraper } from '../interfaces/scraper';
import { inspectionFor, type PropsDefinition } from '../props/check';
import { Inspection } from '../props/inspect';
import { keyProblems } from '../props/key-sources';
import { type Mapping, type PropPlace, propPath } from '../props/mapping';
import { toDnsName } from '../props/names';
import { type Shape, structOf } from '../props/shapes';
import { apiVersionOf } from '../schema/kinds';
import type { MonitoringKind } from '../schema/types';
import { IN_PROMETHEUS } from '../sidecar-contract/scraper';
import { enableChecks } from '../synth/app-checks';
import type { ObjectIntent } from '../synth/survey';
import type { SelectingOptions } from './endpoints';
import { emitGrants } from './grants';
import type { MonitorOptions } from './options';
import { emitScrapePolicies } from './scrape-traffic';

export type MonitorDefinition = PropsDefinition & { readonly mapping: Mapping };

/** What ServiceMonitor, PodMonitor, Probe, ScrapeConfig and PrometheusRule have in common. */
export abstract class Monitor extends Construct implements IMonitor {
  /** The object's name. */
  public readonly name: string;
  /** The object's namespace. Undefined if the chart has none, so that `kubectl` chooses it. */
  public readonly namespace?: string;
  /** The object that is emitted, for JSON patches. */
  public readonly apiObject: ApiObject;

  /**
   * Set on rules that this library ships and tests, unless the user has changed them.
   * @internal
   */
  public _builtIn = false;
  /**
   * Set on the rules of an `Slo`.
   * @internal
   */
  public _sloPeriodMs?: number;

  /** @internal */
  protected readonly _object: KubeObject;
  private readonly scrapers = new Set<IScraper>();
  private readonly embedders = new Set<IScraper>();
  /** Those that were asked to embed it, with the ones under the operator, which cannot. */
  private readonly hosts = new Set<IScraper>();
  private readonly requiredLabels: Map<string, string>;
  /** The lists that methods add to, and amended props. They hide the props of the same names. */
  private readonly lists: Record<string, unknown> = {};
  private rendered: { props: object; problems: readonly Problem[] } = { props: {}, problems: [] };
  private allowsTraffic = false;
  private grantProblems: readonly Problem[] = [];

  protected constructor(
    scope: Construct,
    id: string,
    kind: string,
    private readonly options: MonitorOptions,
    defaultNamespace?: string,
  ) {
    super(scope, id);
    this.refuseWrongTypes(
      inspectionFor(this, this._definition(), 'skip-lazy'),
      { struct: this._definition().struct },
      options,
    );
    const { labels, annotations, scrapedBy, namespace = defaultNamespace } = options;
    for (const [prop, value] of Object.entries({ labels, annotations, scrapedBy })) {
      if (value instanceof Lazy) refuse(this, prop, 'got a Lazy, but this is read immediately; give the value');
    }
    this.name = options.name ?? toDnsName(id);
    this.apiObject = this._object = new RenderedOnce(this, 'Resource', {
      apiVersion: apiVersionOf(kind as MonitoringKind),
      kind,
      metadata: { name: this.name, namespace, labels, annotations },
      spec: lazy(() => this.renderSpec()),
    });
    // Embedding takes the child away, and `ApiObject.of` is to find it still.
    this.node.defaultChild = this.apiObject;
    this.namespace = this.apiObject.metadata.namespace;
    this.requiredLabels = new Map(Object.entries(labels ?? {}));
    for (const scraper of scrapedBy ?? []) this.addScraper(scraper);
    enableChecks(this);
  }

  /** @internal */
  public _embedIn(scraper: IScraper): void {
    this.addScraper(scraper);
    this.hosts.add(scraper);
    if (!scraper.attributes.operatorManaged) this.embedders.add(scraper);
  }

  /**
   * Replaces props of a monitor that this library made.
   * @internal
   */
  public _amend<Props extends MonitorOptions>(props: Partial<Props>): void {
    Object.assign(this.lists, props);
  }

  /** @internal */
  public _manifest(): Record<string, unknown> {
    const manifest = readManifest(this.apiObject);
    const metadata: JsonObject = { namespace: 'default', ...(manifest.metadata as JsonObject) };
    // The settings that embed it are written before the checks annotate anything, so it takes all its suppressions.
    const suppressed = settingsInForce(this).flatMap((settings) => [...settings.suppressed]);
    const lines = new Set([...suppressionLines(manifest), ...suppressed.map((pair) => pair.join(': '))]);
    const annotations = { ...mapAt(metadata, 'annotations'), [SUPPRESS_ANNOTATION]: [...lines].join('\n') };
    return { ...manifest, metadata: lines.size > 0 ? { ...metadata, annotations } : metadata };
  }

  /** @internal */
  public _intent(): ObjectIntent {
    // The problems are those of this rendering.
    readManifest(this.apiObject);
    const { props, problems } = this.rendered;
    return {
      object: this.apiObject,
      declaredFor: [...this.takers()],
      embeddedIn: [...this.embedders],
      problems: [...problems, ...this.grantProblems],
      sloPeriodMs: this._sloPeriodMs,
      builtIn: this._builtIn && !this._object.patched,
      inProps: ({ path, message, messageForProps = message }) => ({
        // The construct's own problems name props already.
        path: /^spec($|\.)/.test(path)
          ? this._propPath(path.slice('spec.'.length), props)
          : path.replace(/^metadata\./, ''),
        message: messageForProps,
      }),
    };
  }

  /** @internal */
  protected abstract _definition(): MonitorDefinition;

  /** @internal */
  protected abstract _spec(props: object, at: PropPlace): JsonObject;

  /**
   * The prop that a field of the spec comes from.
   * @internal
   */
  protected _propPath(path: string, props: object): string {
    return propPath(this._definition().mapping, props, path);
  }

  /**
   * The props as they are now, with what was added since, and with each Lazy resolved.
   * @internal
   */
  protected _props<Props extends MonitorOptions>(
    inspection = inspectionFor(this, this._definition(), 'resolve-lazy'),
  ): Props {
    const { struct, mapping } = this._definition();
    return inspection.visit({ struct }, { ...this.options, ...this.lists }, mapping) as Props;
  }

  /**
   * Adds to a prop that is a list, and leaves the user's own list alone. Returns the path of the first item.
   * @internal
   */
  protected _append(prop: string, ...items: unknown[]): string {
    this._builtIn = false;
    const earlier = this.lists[prop] ?? Reflect.get(this.options, prop) ?? [];
    const path = `${prop}[${Array.isArray(earlier) ? earlier.length : ''}]`;
    const { list } = structOf(this._definition().struct).fields.get(prop) as { list: Shape };
    for (const item of items) this.refuseWrongTypes(new Inspection({ deferred: 'skip-lazy' }, path), list, item);
    if (earlier instanceof Lazy) this.lists[prop] = lazy(() => [...earlier.produce(), ...items]);
    else ((this.lists[prop] ??= [...earlier]) as unknown[]).push(...items);
    return path;
  }

  /** These would end in a TypeError. All else waits for the synth, which reports it together. */
  private refuseWrongTypes(inspection: Inspection, shape: Shape, value: unknown): void {
    inspection.visit(shape, value);
    refuseErrors(
      this,
      inspection.problems.filter(({ code }) => code === 'wrong-type'),
    );
  }

  private renderSpec(): JsonObject {
    const inspection = inspectionFor(this, this._definition(), 'resolve-lazy');
    const props = this._builtIn ? { ...this.options, ...this.lists } : this._props(inspection);
    const problems = [...inspection.problems, ...keyProblems(inspection.keys, this.namespace, 'monitor')];
    this.allowsTraffic = (props as SelectingOptions).allowScrapeTraffic === true;
    if (this.allowsTraffic && this.scrapers.size === 0) {
      problems.push(
        error('missing-field', 'scrapedBy', 'allowScrapeTraffic must know which Prometheus to allow; name it here'),
      );
    }
    this.rendered = { props, problems };
    return this._spec(props, { path: '', problems });
  }

  private addScraper(scraper: IScraper): void {
    if (!isScraper(scraper)) {
      const remedy = 'scraper' in scraper ? 'give its `scraper`' : 'use Prometheus.fromAttributes';
      refuse(this, 'scrapedBy', `got something other than a server or an agent; ${remedy}`);
    }
    const { monitorLabels, monitorSelectors } = scraper.attributes;
    const ofKind = monitorSelectors?.find(({ kind }) => kind === this.apiObject.kind)?.selector?.matchLabels;
    for (const [key, value] of Object.entries({ ...monitorLabels, ...ofKind })) {
      const earlier = this.requiredLabels.get(key) ?? value;
      if (earlier !== value) {
        const conflict = `${scraper.namespace}/${scraper.name} selects ${key}="${value}", but that label is "${earlier}"`;
        refuse(this, 'scrapedBy', `${conflict}; leave it out of labels, or make one monitor for each Prometheus`);
      }
      this.requiredLabels.set(key, value);
      this.apiObject.metadata.addLabel(key, value);
    }
    if (this.scrapers.size === 0) beforeSynth(this, 'emit', () => this.emitLate());
    this.scrapers.add(scraper);
  }

  /** Rules for a Prometheus go to its ruler, unless they are meant to stay. The ruler may be constructed later than they. */
  private takers(): ReadonlySet<IScraper> {
    const { kind, metadata } = this.apiObject;
    if (kind !== 'PrometheusRule' || metadata.getLabel(IN_PROMETHEUS.key) === IN_PROMETHEUS.value) return this.scrapers;
    return new Set([...this.scrapers].map((scraper) => (!this.hosts.has(scraper) && scraper._ruler) || scraper));
  }

  private emitLate(): void {
    const staysAsObject = [...this.hosts].some((host) => host._ruler && !this.embedders.has(host));
    if (staysAsObject && this.apiObject.kind === 'PrometheusRule') {
      this.apiObject.metadata.addLabel(IN_PROMETHEUS.key, IN_PROMETHEUS.value);
      forgetManifest(this.apiObject);
    }
    const takers = this.takers();
    if (this.embedders.size === takers.size) this.node.tryRemoveChild(this.apiObject.node.id);
    this.grantProblems = [
      ...emitGrants(this, this.apiObject, takers, this.embedders),
      ...(this.allowsTraffic ? emitScrapePolicies(this, this.apiObject, [...this.scrapers]) : []),
    ];
  }
}

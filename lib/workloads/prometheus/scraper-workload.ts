import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { beforeSynth } from '../../cdk8s/lifecycle';
import { objectsIn } from '../../cdk8s/objects';
import type { ScraperDescription } from '../../checks/input';
import { warning } from '../../diagnostics/diagnostic';
import { refuse, report, suppressionReason } from '../../findings/report';
import type { IPrometheusOperator } from '../../interfaces/operator';
import type { IMonitor, IScraper, ScraperAttributes } from '../../interfaces/scraper';
import { PermissionScope } from '../../rbac/discovery';
import { sidecarAlerts } from '../../sidecar-contract/alerts';
import { SIDECAR_PORT } from '../../sidecar-contract/pod-layout';
import type { SidecarSettings } from '../../sidecar-contract/settings';
import { disruptionBudget, governingService, networkPolicy, OPERATOR_SHARD_LABEL, SHARD_LABEL } from '../pod';
import { HTTP_PORT } from '../thanos/program';
import { ownRules, Workload } from '../workload';
import { grantScraperAccess } from './access';
import { attributesOf, describeScraper, selectingAlso } from './attributes';
import { warnOfEqualSeries } from './equal-series';
import { emitManaged, managedInstance } from './managed';
import { planOf, type PrometheusKind, type ScraperPlan } from './plan';
import type { ScraperOptions } from './props';
import { checkedBase } from './settings';
import { emitScrapeAccount, emitStandalone } from './standalone';
import { ownEndpoint, WEB_PORT } from './web';

/** What `Prometheus`, `PrometheusAgent` and `PrometheusNodeAgent` have in common. */
export abstract class ScraperWorkload extends Workload implements IScraper {
  public readonly attributes: ScraperAttributes;
  /** The `job` label of its own metrics. Unless a stack has `helmRules`, it is also the name of its first StatefulSet and of its Service. */
  public readonly jobName: string;
  /** The name of the ServiceAccount that it uses to discover and scrape targets. Use it in your own bindings. */
  public readonly scrapeAccountName: string;
  /** For JSON patches: its StatefulSets by shard, its DaemonSet, or the operator's resource. */
  public readonly apiObjects: ApiObject[];

  /** @internal */
  public readonly _plan: ScraperPlan;
  /** @internal */
  public readonly _operator?: IPrometheusOperator;
  /**
   * The KubeletEndpoints that runs in it. A sidecar has one kubelet controller.
   * @internal
   */
  public _kubelets?: Construct;
  /** @internal */
  public _ruler?: IScraper;
  private readonly embedded = new Set<IMonitor>();
  private otherSettings: SidecarSettings = {};

  /** @internal */
  protected constructor(scope: Construct, id: string, kind: PrometheusKind, options: ScraperOptions) {
    super(scope, id, options);
    const plan = (this._plan = planOf(this._identity, kind, this._props));
    const { props } = plan;
    this._operator = props.managedBy;
    this.jobName = this.scrapeAccountName = this._identity.name;
    this.attributes = attributesOf(plan);

    const description = this._describe();
    const base = checkedBase(this, description.scraper, props);
    if (description.sidecarAccount) emitScrapeAccount(plan);
    grantScraperAccess(plan, description, base);
    emitNetwork(this, plan);
    this.apiObjects = props.managedBy
      ? [emitManaged(plan, () => this._describe())]
      : emitStandalone(plan, () => this.sidecarSettings());
    this._setApiObject(this.apiObjects[0]);
    emitDisruptionBudgets(plan);
    const secret = props.thanos?.objectStorageSecret;
    warnOfEqualSeries({ ...plan, bucket: secret && { prop: 'thanos.objectStorageSecret', secret } });
    if (props.selfMonitoring ?? true) this._monitorIn(this);
    props.managedBy?._manage(managedInstance(plan, () => this.selectingAttributes().namespaces?.names));
    if (props.managedBy) beforeSynth(this, 'check', () => this.warnOfUnlabelledNamespaces());
  }

  /**
   * Loads these monitors and rules even if it does not select them, and trusts them. They are stored in its settings,
   * so they need no CRD. Under the operator, they remain separate objects, with the labels that it selects on.
   */
  public embed(...monitors: IMonitor[]): void {
    for (const monitor of monitors) {
      if (typeof monitor?._embedIn !== 'function') {
        const message = 'got no monitor; give a ServiceMonitor, PodMonitor, Probe, ScrapeConfig or PrometheusRule';
        refuse(this, 'embed', message);
      }
      monitor._embedIn(this);
      this.embedded.add(monitor);
    }
  }

  /**
   * Has its own pods scraped and, as a standalone server, its sidecar alerted on.
   * @internal
   */
  public _monitorIn(scraper: IScraper): void {
    const { kind, web, identity } = this._plan;
    const { name, namespace } = identity;
    const common = { labels: identity.metadata().labels, scrapedBy: [scraper] };
    const endpoints = [ownEndpoint(web), ...(this._operator ? [] : [{ port: 'sidecar' }])];
    this._scrape({ ...common, through: 'pods', jobName: name, endpoints });
    if (this._operator || kind !== 'server') return;
    const rawGroups = [sidecarAlerts(name, namespace)];
    ownRules(this, 'alerts', { ...common, name, namespace, rawGroups });
  }

  /** @internal */
  public _handRulesTo(ruler: IScraper): void {
    this._ruler = ruler;
    Object.assign(this.attributes, { ruler: ruler.attributes });
  }

  /**
   * Starts another controller in its sidecar.
   * @internal
   */
  public _addSidecarSettings(settings: Omit<SidecarSettings, 'config'>): void {
    this.otherSettings = { ...this.otherSettings, ...settings };
  }

  /** @internal */
  public _describe(): ScraperDescription {
    const { kind, settings, props } = this._plan;
    const description = describeScraper(kind, this.selectingAttributes(), settings);
    const { scrapeAnnotatedPods, indexedDiscovery, additionalScrapeConfigs: additionalJobs } = props;
    const seesNodes = !this._operator && description.permissionScope === PermissionScope.CLUSTER;
    const scrapeKubelet = kind === 'node-agent' ? (props.scrapeKubelet ?? seesNodes) : undefined;
    return {
      ...description,
      scraper: { ...description.scraper, scrapeAnnotatedPods, indexedDiscovery, additionalJobs, scrapeKubelet },
      origin: 'construct',
    };
  }

  private selectingAttributes(): ScraperAttributes {
    return selectingAlso(this.attributes, this.embedded, this._operator);
  }

  /** The operator finds embedded monitors by its selector too. The checks judge the Namespaces that the app has. */
  private warnOfUnlabelledNamespaces(): void {
    const { labels: exact = {}, expressions = [] } = this.attributes.namespaces ?? {};
    const needed = expressions.filter(({ operator }) => operator === 'In' || operator === 'Exists');
    const pairs = [...Object.entries(exact), ...needed.map(({ key, values }) => [key, values?.[0] ?? 'true'])];
    const labels = pairs.map(([key, value]) => `${key}=${value}`);
    if (labels.length === 0) return;
    const settled = new Set(objectsIn(this.node.root).flatMap(({ kind, name }) => (kind === 'Namespace' ? name : [])));
    for (const monitor of this.embedded) {
      const { namespace = 'default', node } = monitor;
      if (settled.has(namespace) || suppressionReason(monitor, 'not-selected') !== undefined) continue;
      settled.add(namespace);
      const message =
        `the operator finds what is embedded, such as ${node.path}, only if the namespace ${namespace} has ${labels.join(', ')}; ` +
        `add that Namespace to the app, or run \`kubectl label namespace ${namespace} ${labels.join(' ')}\` and suppress this`;
      report(this, warning('not-selected', 'namespaces', message));
    }
  }

  private sidecarSettings(): SidecarSettings {
    const { scraper, scrapeAccount } = this._describe();
    const config = {
      scraper,
      embedded: [...this.embedded].map((monitor) => monitor._manifest()),
      scrapeAccount: scrapeAccount.name,
    };
    return { ...this.otherSettings, config };
  }
}

/** Emits the Services, and the exposure and the policy that were asked for. They are the same in both modes. */
function emitNetwork(workload: Workload, { kind, identity, props, web, thanos }: ScraperPlan): void {
  const webPort = { name: web.portName, port: WEB_PORT };
  const ports = [webPort, ...(thanos?.servicePorts ?? [])];
  const uploadMetrics = props.thanos?.objectStorageSecret ? [HTTP_PORT] : [];
  networkPolicy(identity, [...ports, ...uploadMetrics, ...(props.managedBy ? [] : [{ port: SIDECAR_PORT }])]);
  if (kind === 'node-agent') return;
  governingService(identity, ports);
  // Replicas scrape at different moments, so a graph would jump between them.
  workload._emitService([webPort], { sessionAffinity: kind === 'server' ? 'ClientIP' : undefined });
  workload._expose(props.exposure, webPort, {
    tls: web.tlsSecret !== undefined,
    authenticated: web.basicAuthSecretName !== undefined,
  });
}

/** One per shard, since shards do not stand in for each other. */
function emitDisruptionBudgets({ identity, props, replicas, shards }: ScraperPlan): void {
  const label = props.managedBy ? OPERATOR_SHARD_LABEL : SHARD_LABEL;
  for (const { index, suffix } of shards)
    disruptionBudget(identity, replicas, { suffix, selector: { [label]: `${index}` } });
}

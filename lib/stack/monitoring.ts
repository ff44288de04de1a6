import type { Construct } from 'constructs';
import { refuse } from '../findings/report';
import type { IScraper } from '../interfaces/scraper';
import { type PodEndpoint, PodMonitor, type PodMonitorProps } from '../monitors/pod-monitor';
import { type ServiceEndpoint, ServiceMonitor, type ServiceMonitorProps } from '../monitors/service-monitor';
import { fitName, qualifiedName } from '../props/names';
import { grant } from '../rbac/grant';
import type { RuleGroup } from '../schema/types';
import { Auth } from '../values/auth';
import { Namespaces } from '../values/namespaces';
import { keptInPrometheus, ownMonitor, ownRules, type Workload } from '../workloads/workload';
import { AlertCatalog, type AlertComponent, type AlertOverride } from './alerts';
import { isAboutMonitoring, overridesOf } from './alerts/components';
import { GrafanaDashboard } from './grafana/dashboard';
import { type DashboardName, DASHBOARDS } from './grafana/dashboards.generated';
import type { JobRenaming } from './helm-rules';

const DASHBOARD_FOLDER = 'Cluster';

/** The monitor, alerts and dashboards that come with an exporter. */
export interface ExporterOptions {
  /**
   * The Prometheus servers or agents that scrape it. The monitor, alerts and dashboards go to the namespace of the
   * first one. A standalone Prometheus of this app embeds the monitor and alerts, which then need no CRD.
   * @default - they are objects in the exporter's namespace, for any Prometheus that selects them
   */
  readonly scrapedBy?: IScraper[];
  /**
   * Changes to its alerts, by name.
   * @default - none
   */
  readonly alerts?: { [name: string]: AlertOverride };
  /**
   * Whether to emit its dashboards.
   * @default true
   */
  readonly dashboards?: boolean;
}

const evaluatorOf = (server: IScraper): IScraper => server._ruler ?? server;

/** Emits, beneath one part, what has it scraped, alerted on and shown. */
export class Monitoring {
  private readonly name: string;
  private readonly namespace: string;
  private readonly scrapers: readonly IScraper[];

  constructor(
    private readonly part: Construct,
    owner: { readonly name: string; readonly namespace: string },
    private readonly options: ExporterOptions,
    private readonly renameJobs?: JobRenaming,
  ) {
    this.scrapers = options.scrapedBy ?? [];
    this.name = owner.name;
    this.namespace = this.scrapers[0]?.namespace ?? owner.namespace;
  }

  /** Scrapes a workload of ours, with its program's name as the `job` label. */
  public scrapeOwnPods(workload: Workload, endpoints: PodEndpoint[]): void {
    const { app: jobName, namespace } = workload._identity;
    const monitor = { ...this.common(this.name), jobName, targetNamespaces: Namespaces.named(namespace), endpoints };
    workload._scrape({ ...monitor, id: `${jobName}-monitor`, through: 'pods' });
  }

  public scrapePods(name: string, jobName: string, props: PodMonitorProps): void {
    ownMonitor(this.part, `${jobName}-monitor`, PodMonitor, { ...this.common(name), jobName, ...props });
  }

  /** With `tls`, Prometheus presents its token to a program that takes one, and is allowed to get `/metrics` with it. */
  public scrapeService(
    name: string,
    jobName: string,
    targets: Pick<ServiceMonitorProps, 'service' | 'selector' | 'targetNamespaces'>,
    endpoint: ServiceEndpoint,
    takesToken = true,
  ): void {
    const auth = takesToken ? endpoint.tls && Auth.serviceAccountToken() : undefined;
    const endpoints = [{ ...endpoint, auth }];
    ownMonitor(this.part, `${jobName}-monitor`, ServiceMonitor, {
      ...this.common(name),
      ...targets,
      jobName,
      endpoints,
    });
    if (auth) this.scrapers.forEach((scraper) => this.allowMetricsPath(scraper));
  }

  /** @param defaults Overrides that hold unless the user gives one of that name. */
  public addAlerts(components: readonly AlertComponent[], defaults: Record<string, AlertOverride> = {}): void {
    const { alerts = {} } = this.options;
    const servers = this.scrapers.filter((scraper) => scraper._describe().scraper.kind === 'server');
    if (servers.length === 0 && this.scrapers.length > 0) {
      const [name] = Object.keys(alerts);
      if (name) refuse(this.part, `alerts.${name}`, 'an agent evaluates no rules; leave it out');
      return;
    }
    const overrides = { ...defaults, ...alerts };
    const moved = servers.some(({ _ruler }) => _ruler) ? components.filter((one) => !isAboutMonitoring(one)) : [];
    const kept = components.filter((one) => !moved.includes(one));
    if (moved.length === 0) return this.emitAlerts('alerts', this.name, servers, kept, overrides);
    // Only the catalog of all of them can tell that a name is unknown.
    new AlertCatalog(this.part.node.path, overrides, components);
    const rulerName = kept.length > 0 ? fitName(`${this.name}-ruler`) : this.name;
    this.emitAlerts('ruler-alerts', rulerName, servers.map(evaluatorOf), moved, overridesOf(moved, overrides));
    this.emitAlerts('alerts', this.name, servers, kept, overridesOf(kept, overrides));
  }

  public addRecordingRules(groups: readonly RuleGroup[]): void {
    if (groups.length === 0) return;
    const props = {
      ...this.common(fitName(`${this.name}-recorded`)),
      scrapedBy: this.scrapers.map(evaluatorOf),
      rawGroups: groups.map((group) => ({ ...group })),
    };
    ownRules(this.part, 'recording-rules', props);
  }

  public addDashboards(...names: DashboardName[]): void {
    if (this.options.dashboards === false) return;
    for (const name of names) {
      const props = { name: fitName(`${this.name}-${name}`), namespace: this.namespace, folder: DASHBOARD_FOLDER };
      const json = this.renameJobs?.(DASHBOARDS[name]) ?? DASHBOARDS[name];
      new GrafanaDashboard(this.part, `${name}-dashboard`, { ...props, json })._builtIn = true;
    }
  }

  private emitAlerts(
    id: string,
    name: string,
    scrapedBy: IScraper[],
    components: AlertComponent[],
    overrides: Record<string, AlertOverride>,
  ): void {
    const shards = Math.max(1, ...scrapedBy.map((server) => server._describe().scraper.spec.shards ?? 1));
    const catalog = new AlertCatalog(this.part.node.path, overrides, components, shards);
    const groups = catalog.groups(...components).map((group) => ({ ...group }));
    const rawGroups: typeof groups = this.renameJobs ? JSON.parse(this.renameJobs(JSON.stringify(groups))) : groups;
    if (rawGroups.length === 0) return;
    const props = { ...this.common(name), labels: keptInPrometheus(scrapedBy), scrapedBy, rawGroups };
    ownRules(this.part, id, props, Object.keys(this.options.alerts ?? {}).length > 0);
  }

  private common(name: string): { name: string; namespace: string; scrapedBy: IScraper[] } {
    return { name, namespace: this.namespace, scrapedBy: [...this.scrapers] };
  }

  private allowMetricsPath(scraper: IScraper): void {
    const to = scraper._describe().scrapeAccount;
    const id = `metrics:${to.namespace}:${to.name}`;
    if (this.part.node.tryFindChild(id)) return;
    const rules = [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }];
    grant(this.part, id, { name: qualifiedName(to.namespace, `${to.name}:${this.name}`), to, rules });
  }
}

import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { beforeSynth } from '../cdk8s/lifecycle';
import { warning } from '../diagnostics/diagnostic';
import { report } from '../findings/report';
import type { JsonObject, Labels } from '../formats/json';
import { type IScraper, isLocal } from '../interfaces/scraper';
import type { SelectingOptions } from '../monitors/endpoints';
import type { Monitor } from '../monitors/monitor';
import type { MonitorOptions } from '../monitors/options';
import { PodMonitor } from '../monitors/pod-monitor';
import { PrometheusRule, type PrometheusRuleProps } from '../monitors/prometheus-rule';
import { type ServiceEndpoint, ServiceMonitor } from '../monitors/service-monitor';
import { checkProps, inspectionFor, type PropsDefinition } from '../props/check';
import { keyProblems } from '../props/key-sources';
import { sidecarAlertsOf } from '../sidecar-contract/alerts';
import { IN_PROMETHEUS } from '../sidecar-contract/scraper';
import { enableChecks } from '../synth/app-checks';
import { withJobOptions } from '../values/built-in-job';
import type { Exposure } from './exposure/exposure';
import { service, serviceAccount } from './pod/companions';
import { Identity, type Program } from './pod/identity';
import type { PodOptions } from './pod/options';
import type { ServicePort } from './pod/wire';

export interface WorkloadDefinition extends PropsDefinition {
  /** Refuses props that need a better message than the general check has. */
  readonly refuseFirst?: (props: PodOptions, workload: Construct) => void;
  program(props: PodOptions, workload: Construct): Program;
}

/** How a workload's own metrics are scraped. Its monitor has the workload's name, and by default its namespace. */
export interface OwnMetrics extends Omit<SelectingOptions, 'name' | 'selector'> {
  /** It stays an object, even for a Prometheus that could embed it. */
  readonly asObject?: boolean;
  /** The monitor's construct id. */
  readonly id?: string;
  readonly through: 'service' | 'pods';
  readonly endpoints: ServiceEndpoint[];
}

/** The base class of every construct that runs pods. `ApiObject.of(workload)` is its `apiObject`. */
export abstract class Workload extends Construct {
  /** Its `name`, without the prefix that its objects have. */
  public readonly name: string;
  /** The namespace that it runs in. */
  public readonly namespace: string;
  /** The ServiceAccount that its pods run as. */
  public readonly serviceAccount: ApiObject;
  /** The labels that select all its pods, and no others. */
  public readonly podSelector: { [key: string]: string };
  /** Its Deployment, DaemonSet or first StatefulSet, or the operator's resource. For JSON patches. */
  public readonly apiObject!: ApiObject;
  /** The Service that clients use. A DaemonSet has none. */
  public readonly service?: ApiObject;

  /** @internal */
  public readonly _identity: Identity;
  /**
   * The props, as checked.
   * @internal
   */
  protected readonly _props: PodOptions;
  private isScraped = false;

  protected constructor(scope: Construct, id: string, props: PodOptions) {
    super(scope, id);
    const definition = this._definition();
    definition.refuseFirst?.(props, this);
    const inspection = inspectionFor(this, definition);
    this._props = checkProps(this, definition, props, inspection);
    const identity = (this._identity = new Identity(this, definition.program(this._props, this), this._props));
    this.name = identity.instance;
    this.namespace = identity.namespace;
    this.podSelector = { ...identity.selector };
    this.serviceAccount = serviceAccount(identity);
    beforeSynth(this, 'check', () => {
      for (const problem of keyProblems(inspection.keys, identity.namespace, 'workload')) report(this, problem);
      if (this._props.job && !this.isScraped)
        report(
          this,
          warning('ignored-field', 'job', 'nothing scrapes this workload; have it scraped, or leave this out'),
        );
    });
    enableChecks(this);
  }

  /** @internal */
  public _emitService(ports: readonly ServicePort[], spec?: JsonObject): void {
    Object.assign(this, { service: service(this._identity, ports, spec) });
  }

  /** @internal */
  public _expose(
    exposure: Exposure | undefined,
    { name: portName, port }: ServicePort,
    { tls = false, authenticated = false } = {},
  ): void {
    const { name, namespace } = this._identity;
    const { labels } = this._identity.metadata();
    exposure?._expose(this, { service: name, namespace, labels, port, portName, tls, authenticated });
  }

  /**
   * Creates its monitor, or gives the one that it has to more scrapers.
   * @internal
   */
  public _scrape({ id = 'monitor', through, asObject, ...given }: OwnMetrics): void {
    this.isScraped = true;
    const endpoints = given.endpoints.map((one) =>
      one.port === 'sidecar' ? one : withJobOptions(one, this._props.job),
    );
    const props = { ...given, endpoints };
    const { name, namespace, selector } = this._identity;
    if (through === 'service')
      ownMonitor(this, id, ServiceMonitor, { name, service: this.service, ...props }, asObject);
    else ownMonitor(this, id, PodMonitor, { name, namespace, selector: { matchLabels: selector }, ...props }, asObject);
  }

  /** @internal */
  protected abstract _definition(): WorkloadDefinition;

  /** @internal */
  protected _setApiObject(apiObject: ApiObject): void {
    Object.assign(this, { apiObject });
    this.node.defaultChild = apiObject;
  }
}

/** Creates a monitor or rules that this library ships. Each Prometheus of this app embeds it, and so needs no CRD. */
export function ownMonitor<Props extends MonitorOptions>(
  owner: Construct,
  id: string,
  Type: new (scope: Construct, id: string, props: Props) => Monitor,
  props: Props,
  asObject = false,
): Monitor {
  const monitor = (owner.node.tryFindChild(id) as Monitor | undefined) ?? new Type(owner, id, props);
  if (!asObject) for (const scraper of props.scrapedBy ?? []) if (isLocal(scraper)) scraper.embed(monitor);
  return monitor;
}

/** Creates rules that this library ships and tests. They need no inspection, unless the user has `changed` them. */
export function ownRules(
  owner: Construct,
  id: string,
  { rawGroups, ...props }: PrometheusRuleProps,
  changed = false,
): void {
  const rules = ownMonitor(owner, id, PrometheusRule, props);
  rules._amend<PrometheusRuleProps>({ rawGroups });
  rules._builtIn = !changed;
}

/** Has the sidecar of another program than Prometheus scraped and alerted on. */
export function monitorSidecar(
  workload: Workload,
  program: 'Alertmanager' | 'ThanosRuler',
  scrapedBy: IScraper[],
): void {
  const { name, namespace } = workload._identity;
  // A job of its own, since the alerts on the program count its targets.
  const jobName = `${name}-sidecar`;
  const monitor = {
    name: jobName,
    namespace,
    jobName,
    selector: { matchLabels: workload.podSelector },
    endpoints: [{ port: 'sidecar' }],
    scrapedBy,
  };
  ownMonitor(workload, 'sidecar-monitor', PodMonitor, monitor);
  const servers = scrapedBy.filter((scraper) => scraper._describe().scraper.kind === 'server');
  const rules = {
    name: jobName,
    namespace,
    scrapedBy: servers,
    labels: keptInPrometheus(servers),
    rawGroups: [sidecarAlertsOf(program, jobName, namespace)],
  };
  if (servers.length > 0) ownRules(workload, 'sidecar-alerts', rules);
}

/** The labels for rules that must not go to the ruler of these servers. */
export function keptInPrometheus(servers: readonly IScraper[]): Labels | undefined {
  return servers.some(({ _ruler }) => _ruler) ? { [IN_PROMETHEUS.key]: IN_PROMETHEUS.value } : undefined;
}

/** Whether a Prometheus that the user did not name may scrape what is in this namespace. */
export function mayScrapeUnasked({ attributes }: IScraper, namespace: string): boolean {
  const { names = [namespace], excludedNames = [] } = attributes.namespaces ?? {};
  const takesNamespace = names.includes(namespace) && !excludedNames.includes(namespace);
  return takesNamespace || attributes.settings?.enforcedNamespaceLabel === undefined;
}

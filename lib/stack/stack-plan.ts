import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { refuse, refuseProps } from '../findings/report';
import { childPath, isJsonObject } from '../formats/json';
import { LEGACY_LABEL_NAME } from '../formats/names';
import { notHttpUrl, parseHttpUrl } from '../formats/url';
import { MonitorKind } from '../interfaces/scraper';
import { templateError } from '../languages/template/parser';
import { nameOf, namespaceOf } from '../props/names';
import { prometheusDuration } from '../props/units';
import { PermissionScope } from '../rbac/discovery';
import { SecretKey } from '../values/keys';
import { Namespaces } from '../values/namespaces';
import type { Alertmanager } from '../workloads/alertmanager';
import type { PodOptions } from '../workloads/pod';
import type { Prometheus, ScraperOptions } from '../workloads/prometheus';
import type { ThanosQuery } from '../workloads/thanos/query';
import { AlertCatalog, type AlertComponent, type AlertOverride } from './alerts';
import { ALERT_COMPONENTS, namesOf, overridesOf } from './alerts/components';
import { alertsOfComponents, chosenComponents } from './control-plane';
import type { GrafanaDataSource } from './grafana/options';
import { checkFullName, withoutTwins } from './helm-rules';
import { OPENSHIFT_MONITORING_LABEL, Platform } from './platform';
import { type MonitoringStackProps, StackPart } from './stack-props';

const ALERTS_OF_PARTS: Partial<Record<StackPart, readonly AlertComponent[]>> = {
  [StackPart.ALERTMANAGER]: ['alertmanager'],
  [StackPart.KUBELETS]: ['kubelets', 'volumes'],
  [StackPart.NODE_EXPORTER]: ['nodes', 'disks'],
  [StackPart.KUBE_STATE_METRICS]: ['workloads', 'capacity'],
  [StackPart.BLACKBOX_EXPORTER]: ['probes'],
};
const OWN_ALERTS: readonly AlertComponent[] = ['watchdog', 'targets', 'prometheus'];

const THANOS_PARTS = ['thanosQuery', 'thanosRuler', 'thanosStore', 'thanosCompactor'] as const;

/** What a stack's props come to: which parts it has, and what they share. It refuses props that contradict. */
export class StackPlan {
  public readonly name: string;
  public readonly namespace: string;
  public readonly platform: Platform;
  /** The defaults of every workload. */
  public readonly pods: PodOptions;
  private readonly absent: Set<StackPart>;

  constructor(
    private readonly stack: Construct,
    public readonly props: MonitoringStackProps,
  ) {
    const { without = [], agent, imageRegistry, imagePullSecrets } = props;
    this.name = nameOf(stack, props.name);
    this.namespace = namespaceOf(stack, props.namespace ?? Chart.of(stack).namespace ?? 'monitoring');
    this.platform = props.platform ?? Platform.GENERIC;
    const assignedUserIds = this.platform === Platform.OPENSHIFT || undefined;
    const onAutopilot = this.platform === Platform.GKE_AUTOPILOT;
    // Autopilot refuses anti-affinity in a pod that requests less than half a core.
    const affinity = onAutopilot ? { podAntiAffinity: {} } : undefined;
    const { name, namespace } = this;
    this.pods = { name, namespace, imageRegistry, imagePullSecrets, assignedUserIds, affinity };

    refuseProps(stack, props, without, 'this part is in `without`; take it out of one of the two');
    this.absent = new Set(without);
    if (onAutopilot) {
      const message =
        'GKE Autopilot does not allow pods with host access, and already has metrics-server; leave this out';
      refuseProps(stack, props, ['nodeExporter', 'metricsServer'], message);
      this.absent.add(StackPart.NODE_EXPORTER);
    }
    if (agent) {
      const serverOnly = [
        'prometheus',
        'alertmanager',
        'alerts',
        'alertLabels',
        'runbookUrl',
        'helmRules',
        'operatedServices',
        ...THANOS_PARTS,
      ];
      refuseProps(
        stack,
        props,
        serverOnly,
        'an agent stores nothing and evaluates no rules; leave out this or `agent`',
      );
      this.absent.add(StackPart.ALERTMANAGER);
      if (!props.grafana) this.absent.add(StackPart.GRAFANA);
    }
    this.validateAlerts();
    this.validateRuleProps();
  }

  public has(part: StackPart): boolean {
    return !this.absent.has(part);
  }

  /** The alerts that come with a part; none if it is absent. */
  public alertsOf(part: StackPart): readonly AlertComponent[] {
    if (!this.has(part)) return [];
    if (part !== StackPart.CONTROL_PLANE) return ALERTS_OF_PARTS[part] ?? [];
    return alertsOfComponents(
      chosenComponents(this.stack, this.platform, this.props.controlPlane ?? {}, 'controlPlane.'),
    );
  }

  /** The alerts of the parts that cannot bring their own, since they know nothing of stacks. */
  public get ownAlerts(): AlertComponent[] {
    const { managedBy, prometheus, alertmanager } = this.props;
    const operator: AlertComponent[] =
      (managedBy ?? prometheus?.managedBy ?? alertmanager?.managedBy) ? ['operator'] : [];
    return [
      ...OWN_ALERTS,
      ...this.alertsOf(StackPart.ALERTMANAGER),
      ...operator,
      ...this.alertsOf(StackPart.KUBELETS),
      ...this.ownThanosAlerts,
    ];
  }

  public get hasThanos(): boolean {
    return this.props.prometheus?.thanos !== undefined || THANOS_PARTS.some((part) => this.props[part]);
  }

  private get ownThanosAlerts(): AlertComponent[] {
    if (!this.hasThanos) return [];
    return this.props.prometheus?.thanos?.objectStorageSecret ? ['thanos-sidecar', 'thanos-query'] : ['thanos-query'];
  }

  public overridesFor(components: readonly AlertComponent[]): Record<string, AlertOverride> {
    return overridesOf(components, { ...(this.props.helmRules && withoutTwins()), ...this.props.alerts });
  }

  /** Built-in rules skip the checks, so what goes into all of them is checked here, once. */
  private validateRuleProps(): void {
    const { stack, props } = this;
    const { alertLabels = {}, runbookUrl, recordingRules, helmRules, agent, prometheus } = props;
    for (const [name, value] of Object.entries(alertLabels)) {
      const fault = labelNameFault(name) ?? templateError(value);
      if (fault) refuse(stack, childPath('alertLabels', name), fault);
    }
    if (runbookUrl !== undefined) {
      const fault = parseHttpUrl(runbookUrl) ? templateError(runbookUrl) : notHttpUrl(runbookUrl);
      if (fault) refuse(stack, 'runbookUrl', fault);
    }
    if (helmRules) checkFullName(stack, helmRules.fullName);
    if (!recordingRules) return;
    if (agent) refuse(stack, 'recordingRules', 'an agent evaluates no rules; leave out this or `agent`');
    if (helmRules)
      refuse(stack, 'recordingRules', "the chart's rules record the same series; leave out this or `helmRules`");
    if ((prometheus?.shards ?? 1) > 1 && !props.thanosRuler) {
      refuse(
        stack,
        'recordingRules',
        'they join series of several jobs, which no shard has together; add `thanosRuler: {}`',
      );
    }
  }

  private validateAlerts(): void {
    const { alerts = {}, prometheus, thanosRuler, thanosStore, thanosCompactor } = this.props;
    new AlertCatalog(this.stack.node.path, alerts, ALERT_COMPONENTS, thanosRuler ? 1 : prometheus?.shards);
    const ofThanos = [
      thanosRuler && 'thanos-ruler',
      thanosStore && 'thanos-store',
      thanosCompactor && 'thanos-compactor',
    ] as const;
    const present = namesOf([
      ...this.ownAlerts,
      ...ofThanos.flatMap((component) => component ?? []),
      ...Object.values(StackPart).flatMap((part) => this.alertsOf(part)),
    ]);
    // To disable an absent alert is harmless, and lets one list serve several platforms.
    const absent = Object.keys(alerts).find((name) => !present.includes(name) && alerts[name]?.enabled !== false);
    if (absent)
      refuse(
        this.stack,
        `alerts.${absent}`,
        'this stack does not scrape the metrics that this alert needs; turn on the part that provides them, or remove the entry',
      );
  }
}

function labelNameFault(name: string): string | undefined {
  if (name === 'severity') return 'each alert has its own severity; change it with `severity` in `alerts`';
  if (name === 'alertname') return "Prometheus sets it to the alert's name; choose another label";
  if (LEGACY_LABEL_NAME.test(name) && !name.startsWith('__')) return undefined;
  return 'this is not a valid label name; use letters, digits and _, and do not start with a digit or __';
}

/** Those who come from Helm write `grafana: { enabled: false }`, and an app that runs through tsx lets them. */
export function refuseSwitches(stack: Construct, props: MonitoringStackProps): void {
  for (const part of [...Object.values(StackPart), 'metricsServer', ...THANOS_PARTS]) {
    const given: unknown = Reflect.get(props, part);
    const remedy = Object.values<string>(StackPart).includes(part)
      ? 'to leave a part out, name it in `without`'
      : 'give {} to turn it on, or leave it out';
    if (given === false) refuse(stack, part, `got false; ${remedy}`);
    if (isJsonObject(given) && 'enabled' in given) refuse(stack, `${part}.enabled`, `there is no such prop; ${remedy}`);
  }
}

/** The user's props over the stack's. One that is `undefined` is not given. */
export function over<Defaults extends object, Given extends object>(
  defaults: Defaults,
  given: Given | undefined,
): Defaults & Given {
  const entries = Object.entries(given ?? {}).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(entries) } as Defaults & Given;
}

const OWN_KINDS = [MonitorKind.SERVICE_MONITOR, MonitorKind.POD_MONITOR, MonitorKind.PROMETHEUS_RULE];
const HARMS = {
  ignoreNamespaceSelectors: "the stack's monitors could not reach other namespaces",
  overrideHonorLabels: "the kubelets' and kube-state-metrics's series would lose their namespace and pod",
};

/** The props of the server or the agent, which must be able to see the whole cluster. */
export function scraperProps<Props extends ScraperOptions>(
  stack: Construct,
  plan: StackPlan,
  field: string,
  given: Props,
): Props {
  const shared = { ...plan.pods, managedBy: plan.props.managedBy, permissionScope: PermissionScope.CLUSTER };
  const namespaces = plan.platform === Platform.OPENSHIFT ? outsideOpenShift(given.namespaces) : given.namespaces;
  const props = over(shared, { ...given, namespaces });
  const remedy = 'leave it out, and give tenants a Prometheus of their own';
  if (props.permissionScope !== PermissionScope.CLUSTER) {
    refuse(stack, `${field}.permissionScope`, `with ${props.permissionScope} it could not see the cluster; ${remedy}`);
  }
  for (const [prop, harm] of Object.entries(HARMS)) {
    if (props[prop as keyof typeof HARMS]) refuse(stack, `${field}.${prop}`, `with true, ${harm}; ${remedy}`);
  }
  if (props.enforcedNamespaceLabel === undefined) return props;
  // The stack's own series and alerts are about every namespace.
  const own = OWN_KINDS.map((kind) => ({ kind, namespace: props.namespace ?? plan.namespace }));
  return { ...props, excludedFromEnforcement: [...own, ...(props.excludedFromEnforcement ?? [])] };
}

/** A choice that lists its namespaces, or that speaks of OpenShift's label, is taken at its word. */
function outsideOpenShift(chosen = Namespaces.all()): Namespaces {
  const { names, labels = {}, expressions = [] } = chosen._attributes;
  const key = OPENSHIFT_MONITORING_LABEL;
  if (names || key in labels || expressions.some((expression) => expression.key === key)) return chosen;
  return chosen.intersect(Namespaces.matching({ key, operator: 'NotIn', values: ['true'] }));
}

export interface Queryable {
  readonly prometheus?: Prometheus;
  readonly thanosQuery?: ThanosQuery;
  readonly alertmanager?: Alertmanager;
}

function secured(
  source: GrafanaDataSource,
  { basicAuthSecretName: login, webTlsSecretName }: { basicAuthSecretName?: string; webTlsSecretName?: string } = {},
): GrafanaDataSource {
  const key = (name: string): SecretKey | undefined => (login ? SecretKey.named(login, name) : undefined);
  // The certificate is usually for the public name, and not for the Service.
  const tls = webTlsSecretName ? { tlsSkipVerify: true } : {};
  return { ...source, username: key('username'), password: key('password'), jsonData: { ...source.jsonData, ...tls } };
}

export function dataSourcesOf(stack: Construct, { props }: StackPlan, parts: Queryable): GrafanaDataSource[] {
  const { prometheus, thanosQuery, alertmanager } = parts;
  const { shards = 1, scrapeInterval } = props.prometheus ?? {};
  const given = props.grafana?.dataSources ?? [];
  const ours: GrafanaDataSource[] = [];
  // Grafana derives $__rate_interval from it.
  const jsonData = { timeInterval: prometheusDuration(scrapeInterval) ?? '30s' };

  if (thanosQuery) {
    ours.push({ name: 'Prometheus', url: thanosQuery.url, jsonData: { ...jsonData, prometheusType: 'Thanos' } });
  } else if (prometheus) {
    if (shards > 1 && !given.some(({ name }) => name === 'Prometheus')) {
      refuse(stack, 'prometheus.shards', `Grafana would see one of ${shards} shards; add \`thanosQuery: {}\``);
    }
    ours.push(secured({ name: 'Prometheus', url: prometheus.url, jsonData }, props.prometheus));
  } else if (given.length === 0) {
    refuse(stack, 'grafana.dataSources', 'an agent cannot be queried; name the store that it writes to');
  }
  if (alertmanager) {
    const source = { name: 'Alertmanager', type: 'alertmanager', url: alertmanager.url };
    ours.push(secured({ ...source, jsonData: { implementation: 'prometheus' } }, props.alertmanager));
  }
  const replaced = ours.map((source) => given.find(({ name }) => name === source.name) ?? source);
  return [...replaced, ...given.filter((source) => !replaced.includes(source))];
}

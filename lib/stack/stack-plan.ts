import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { refuse, refuseProps } from '../core/errors';
import { nameOf, namespaceOf } from '../core/names';
import { PropProblems } from '../monitors/prop-problems';
import type { Keys } from '../monitors/wire';
import type { PodOptions } from '../workloads/pod';
import { AlertCatalog, type AlertComponent, type AlertOverride } from './alerts';
import { ALERT_COMPONENTS, ALERTS } from './alerts/components';
import { alertsOfComponents, chosenComponents } from './control-plane';
import { Platform, platformOf } from './platform';
import { type MonitoringStackProps, StackPart } from './stack-props';

const KEYS: Keys<MonitoringStackProps> = {
  name: true,
  namespace: true,
  platform: true,
  without: true,
  alerts: true,
  managedBy: true,
  imageRegistry: true,
  imagePullSecrets: true,
  prometheus: true,
  agent: true,
  thanosQuery: true,
  alertmanager: true,
  kubelets: true,
  controlPlane: true,
  nodeExporter: true,
  kubeStateMetrics: true,
  blackboxExporter: true,
  grafana: true,
  metricsServer: true,
};
const ALERTS_OF_PARTS: Partial<Record<StackPart, readonly AlertComponent[]>> = {
  [StackPart.ALERTMANAGER]: ['alertmanager'],
  [StackPart.KUBELETS]: ['kubelets', 'volumes'],
  [StackPart.NODE_EXPORTER]: ['nodes', 'disks'],
  [StackPart.KUBE_STATE_METRICS]: ['workloads'],
  [StackPart.BLACKBOX_EXPORTER]: ['probes'],
};
const OWN_ALERTS: readonly AlertComponent[] = ['watchdog', 'targets', 'prometheus'];

const namesOf = (components: readonly AlertComponent[]): string[] =>
  components.flatMap((component) => ALERTS[component].map(({ name }) => name));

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
    refuseMistypedProps(stack, props);
    const { without = [], agent, imageRegistry, imagePullSecrets } = props;
    this.name = nameOf(stack, props.name);
    this.namespace = namespaceOf(stack, props.namespace ?? Chart.of(stack).namespace ?? 'monitoring');
    this.platform = platformOf(stack, props.platform);
    const assignedUserIds = this.platform === Platform.OPENSHIFT || undefined;
    this.pods = { name: this.name, namespace: this.namespace, imageRegistry, imagePullSecrets, assignedUserIds };

    const parts = Object.values(StackPart);
    const stray = without.findIndex((part) => !parts.includes(part));
    if (stray >= 0)
      refuse(stack, `without[${stray}]`, `"${without[stray]}" is no part; use one of ${parts.join(', ')}`);
    refuseProps(stack, props, without, 'this part is in `without`; take it out of one of the two');
    this.absent = new Set(without);
    if (agent) {
      const serverOnly = ['prometheus', 'alertmanager', 'alerts', 'thanosQuery'];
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
    return [...OWN_ALERTS, ...this.alertsOf(StackPart.ALERTMANAGER), ...this.alertsOf(StackPart.KUBELETS)];
  }

  public overridesFor(components: readonly AlertComponent[]): Record<string, AlertOverride> {
    const names = namesOf(components);
    return Object.fromEntries(Object.entries(this.props.alerts ?? {}).filter(([name]) => names.includes(name)));
  }

  private validateAlerts(): void {
    const { alerts = {}, prometheus } = this.props;
    new AlertCatalog(this.stack.node.path, alerts, ALERT_COMPONENTS, prometheus?.shards);
    const present = namesOf([...OWN_ALERTS, ...Object.values(StackPart).flatMap((part) => this.alertsOf(part))]);
    // To disable an absent alert is harmless, and lets one list serve several platforms.
    const absent = Object.keys(alerts).find((name) => !present.includes(name) && alerts[name]?.enabled !== false);
    if (absent)
      refuse(
        this.stack,
        `alerts.${absent}`,
        'this stack does not scrape what it is about; turn that on, or remove the entry',
      );
  }
}

/** An app that runs through tsx or plain JavaScript has had no type check. */
function refuseMistypedProps(stack: Construct, props: MonitoringStackProps): void {
  const problems = new PropProblems();
  problems.checkKeys('', props, KEYS);
  for (const { path, message } of problems.found) refuse(stack, path, message);
  const switchedOff = Object.values(StackPart).find((part) => Reflect.get(props, part) === false);
  if (switchedOff) refuse(stack, switchedOff, 'got false; to leave a part out, name it in `without`');
}

/** The user's props over the stack's. One that is `undefined` is not given. */
export function over<Defaults extends object, Given extends object>(
  defaults: Defaults,
  given: Given | undefined,
): Defaults & Given {
  const entries = Object.entries(given ?? {}).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(entries) } as Defaults & Given;
}

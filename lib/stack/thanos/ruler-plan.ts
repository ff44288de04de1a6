// What a ruler's props come to, with those of the Prometheus whose rules it takes.
import { LEGACY_LABEL_NAME } from '../../formats/names';
import { Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { RULER_LABELS } from '../../compiler/scrapers';
import { error, warning } from '../../diagnostics/diagnostic';
import { refuse, refuseProps, report, wholeNumber } from '../../findings/report';
import { prometheusInThanos } from '../../formats/version';
import { type IScraper, isScraper, MonitorKind, type ScraperAttributes } from '../../interfaces/scraper';
import type { PrometheusSpec } from '../../schema/prometheus-spec';
import { flagValue, type Identity } from '../../workloads/pod';
import type { Variable } from '../../workloads/pod/wire';
import type { PrometheusProps } from '../../workloads/prometheus';
import {
  ATTRIBUTES_FORMAT,
  checkSelection,
  permissionScopeOf,
  visibleNamespaces,
} from '../../workloads/prometheus/attributes';
import { limitsFrom } from '../../workloads/prometheus/config-limits';
import { scraperSettings } from '../../workloads/prometheus/settings';
import { over } from '../stack-plan';
import type { ThanosRulerProps } from './ruler-props';

const SELECTION = ['namespaces', 'monitorLabels', 'enforcedNamespaceLabel', 'excludedFromEnforcement'] as const;
const INHERITED = [
  ...SELECTION,
  ...[
    'permissionScope',
    'replicas',
    'retention',
    'evaluationInterval',
    'scrapeInterval',
    'alertmanagers',
    'alertRelabelings',
  ],
];

export interface RulerPlan {
  readonly identity: Identity;
  readonly props: ThanosRulerProps & Pick<PrometheusProps, 'permissionScope' | 'clusterLabel'>;
  /** Under the field names of a Prometheus. */
  readonly settings: PrometheusSpec;
  readonly replicas: number;
  readonly clusterEnv: readonly Variable[];
}

export const operatorOf = ({ managedBy, takesRulesFrom }: ThanosRulerProps): ThanosRulerProps['managedBy'] =>
  managedBy ?? takesRulesFrom?._operator;

function inherited(ruler: Construct, props: ThanosRulerProps): Partial<RulerPlan['props']> {
  const { takesRulesFrom: prometheus, query } = props;
  if (!prometheus) return {};
  const { prometheuses, additionalEndpoints = [] } = query._settings;
  refuseProps(
    ruler,
    props,
    SELECTION,
    'the ruler selects the same rules as the Prometheus in takesRulesFrom; set this on that Prometheus',
  );
  if (!prometheuses.includes(prometheus))
    refuse(
      ruler,
      'takesRulesFrom',
      `the query does not read ${prometheus.node.path}; add it to the query's prometheuses`,
    );
  if (!prometheus.attributes.monitorKinds?.includes(MonitorKind.PROMETHEUS_RULE))
    refuse(
      ruler,
      'takesRulesFrom',
      `${prometheus.node.path} selects no rules; add PROMETHEUS_RULE to its monitorKinds, or leave this out`,
    );
  if (prometheus._ruler)
    refuse(
      ruler,
      'takesRulesFrom',
      `${prometheus._ruler.node.path} already evaluates its rules; add replicas to that ruler instead`,
    );
  const { props: theirs, settings } = prometheus._plan;
  // A label would hide which of several servers a series is from.
  const hasOneSource = prometheuses.length + additionalEndpoints.length === 1;
  const { prometheusExternalLabelName: label = 'prometheus' } = settings;
  const externalLabels = {
    ...(label && { [label]: `${prometheus.namespace}/${prometheus.name}` }),
    ...theirs.externalLabels,
  };
  const { image, prebuiltImage } = theirs.sidecar ?? {};
  return {
    ...Object.fromEntries(Object.entries(theirs).filter(([prop]) => INHERITED.includes(prop))),
    ...(hasOneSource && { externalLabels, clusterLabel: theirs.clusterLabel }),
    ...(!operatorOf(props) && { sidecar: { image, prebuiltImage }, configLimits: theirs.configLimits }),
    objectStorageSecret: theirs.thanos?.objectStorageSecret,
  };
}

export function planOf(identity: Identity, given: ThanosRulerProps): RulerPlan {
  const { scope } = identity;
  const props: RulerPlan['props'] = { ...over(inherited(scope, given), given), managedBy: operatorOf(given) };
  if (props.managedBy) {
    const message = "the operator's ThanosRuler has no such setting; leave it out, or run standalone";
    refuseProps(scope, given, ['sidecar', 'configLimits', 'secrets', 'configMaps', 'hostNetwork'], message);
  }
  if (props.alertRelabelings?.length && !props.alertmanagers?.length)
    refuse(scope, 'alertRelabelings', 'no alert is sent anywhere; give `alertmanagers`, or leave it out');
  if (props.excludedFromEnforcement?.length && !props.enforcedNamespaceLabel)
    refuse(scope, 'excludedFromEnforcement', 'nothing is enforced; give `enforcedNamespaceLabel`, or leave it out');
  for (const [name, value] of Object.entries(props.externalLabels ?? {})) {
    const isTaken = name === RULER_LABELS.replicaExternalLabelName || name === props.enforcedNamespaceLabel;
    if (isTaken || !LEGACY_LABEL_NAME.test(name) || !value)
      refuse(
        scope,
        `externalLabels.${name}`,
        isTaken
          ? 'the ruler sets this label itself; choose another'
          : 'give a value, and a name of letters, digits and "_"',
      );
  }
  const settings = scraperSettings(scope, 'ruler', {
    ...(props as PrometheusProps),
    retention: props.retention ?? Duration.hours(48),
    evaluationInterval: props.evaluationInterval ?? Duration.seconds(30),
    enableFeatures: flagValue(props.extraArgs ?? [], 'enable-feature')?.split(','),
  });
  const replicas = wholeNumber(scope, 'replicas', props.replicas ?? 1, 0);
  const clusterEnv = props.clusterLabel ? [props.clusterLabel._variable(identity)] : [];
  return { identity, props, settings: { ...settings, ...RULER_LABELS }, replicas, clusterEnv };
}

/** What the checks go by. With a bucket, recorded series outlive the ruler's own retention. */
export function checkedSettings({ props, settings }: RulerPlan): PrometheusSpec {
  return { ...settings, retention: props.objectStorageSecret ? undefined : settings.retention };
}

export function attributesOf(plan: RulerPlan): ScraperAttributes {
  const { scope, instance: name, namespace, version } = plan.identity;
  const props = plan.props as PrometheusProps;
  checkSelection(scope, 'ruler', props);
  const { alerting: _, externalLabels: __, ...settings } = checkedSettings(plan);
  const attributes: ScraperAttributes = {
    formatVersion: ATTRIBUTES_FORMAT,
    kind: 'ruler',
    name,
    namespace,
    version: prometheusInThanos(version),
    operatorManaged: props.managedBy !== undefined,
    permissionScope: permissionScopeOf(scope, props),
    namespaces: visibleNamespaces(props),
    monitorLabels: props.monitorLabels ?? {},
    monitorKinds: [MonitorKind.PROMETHEUS_RULE],
    monitorSelectors: plan.props.takesRulesFrom?.attributes.monitorSelectors?.filter(
      ({ kind }) => kind === MonitorKind.PROMETHEUS_RULE,
    ),
    configLimits: limitsFrom(scope, props.configLimits),
    settings,
  };
  return JSON.parse(JSON.stringify(attributes));
}

/** Whether no rule object can be selected by both. */
function areApart(a: ScraperAttributes, b: ScraperAttributes): boolean {
  const conflict = (one: Record<string, string> = {}, other: Record<string, string> = {}): boolean =>
    Object.entries(one).some(([key, value]) => Object.hasOwn(other, key) && other[key] !== value);
  const excludes = ({ namespaces: one }: ScraperAttributes, { namespaces: other = {} }: ScraperAttributes): boolean =>
    one?.names?.every((name) => other.excludedNames?.includes(name) || other.names?.includes(name) === false) ?? false;
  return (
    conflict(a.monitorLabels, b.monitorLabels) ||
    conflict(a.namespaces?.labels, b.namespaces?.labels) ||
    excludes(a, b) ||
    excludes(b, a)
  );
}

/** Rule objects come from any repo, so it is the selections that must be apart. */
export function reportSharedRules(ruler: IScraper, { query }: ThanosRulerProps): void {
  const rulers = query._parts.map(({ workload }): Construct => workload).filter(isScraper);
  const servers = query._settings.prometheuses
    .map((one) => one._ruler ?? one)
    .filter((one) => !rulers.includes(one as IScraper & Construct));
  for (const other of [...servers, ...rulers.slice(0, rulers.indexOf(ruler as IScraper & Construct))]) {
    const { monitorKinds, formatVersion } = other.attributes;
    if (monitorKinds?.includes(MonitorKind.PROMETHEUS_RULE) === false || areApart(ruler.attributes, other.attributes))
      continue;
    const message =
      `${other.node.path} may select the same rule objects, so each of them would record and notify twice; ` +
      'name it in takesRulesFrom, take PROMETHEUS_RULE out of its monitorKinds, or give the two different values for one of their monitorLabels';
    report(ruler, (formatVersion === undefined ? warning : error)('rules-run-twice', 'query', message));
  }
}

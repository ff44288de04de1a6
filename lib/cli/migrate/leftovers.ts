// A verdict for every key that no part of the translation has taken.
import { isJsonObject } from '../../formats/json';
import type { Key, Verdict } from './key';
import { TURNED_OFF } from './network';

/** Values that say what the program does anyway, by the end of their path. */
const SAME: readonly (readonly [RegExp, ...unknown[]])[] = [
  [
    /\.(paused|listenLocal|disableCompaction|allowOverlappingBlocks|disableAlerting|ignoreNamespaceSelectors|overrideHonorLabels|arbitraryFSAccessThroughSMs|forceEnableClusterMode|clusterAdvertiseAddress|remoteWriteDashboards|forceDeploy\w+|pspEnabled|createAggregateClusterRoles|allowUiUpdates|handleGrafanaManagedAlerts|createPrometheusReplicasDatasources|enableNewTablePanelSyntax|attachMetadata\.node|prometheusScrape|releaseNamespace|useStatefulSet)$/,
    false,
  ],
  [/(Limit|Seconds)$/, 0],
  [
    /\.(rbac\.create|serviceAccount\.create|service\.enabled|enableHttp2|prune|honorLabels|linux\.enabled|defaultDashboardsEditable)$/,
    true,
  ],
  [/^(grafana|kube-state-metrics)\.replicas$/, 1],
  [/\.selfMonitor\.enabled$/, true],
  [/^grafana\.defaultDashboardsTimezone$/, 'browser'],
  [/^grafana\.serviceMonitor\.path$/, '/metrics'],
  [/^(grafana|prometheus-node-exporter)\..*\.scheme$/, 'http'],
  [/\.httpMethod$/, 'POST'],
  [/\.alertmanager\.implementation$/, 'prometheus'],
  [/^alertmanager\.apiVersion$/, 'v2'],
  [/^coreDns\.service\.(port|targetPort)$/, 9153],
  [/^kubeApiServer\.tlsConfig\./, 'kubernetes', false],
  [/^kubeApiServer\.serviceMonitor\.selector\./, 'apiserver', 'kubernetes'],
  [/\.dnsPolicy$/, 'ClusterFirst'],
];

const NOT_NEEDED: readonly (readonly [RegExp, string])[] = [
  [/^crds\./, 'the CRDs stay in the cluster as they are'],
  [/^prometheusOperator\./, 'no operator runs'],
  [/^kube(Target)?VersionOverride$|\.(testFramework|assertNoLeakedSecrets)\b/, 'it is about Helm'],
  [/\.(podSecurityPolicy|psp\w+)\b/, 'Kubernetes has had no PodSecurityPolicy since 1.25'],
  [
    /\.(releaseLabel|jobLabel)$|[mM]onitor\.(additionalLabels|labels|selector|port|bearerTokenFile)\b|^kubelet\.namespace$|\.service\.portName$/,
    'our jobs find their targets by themselves',
  ],
  [
    /\.(auto[mM]ount\w*|serviceAccount\.create|rbac\.(create|useClusterRole|namespaced))$/,
    'each part brings its own ServiceAccount and permissions',
  ],
  [
    /^grafana\.(initChownData|downloadDashboards\w*|deploymentStrategy|sidecar\.(image|resources|securityContext))\b/,
    "it is about the chart's way to run Grafana",
  ],
  [
    /^grafana\.(defaultDashboards(Timezone|Interval)|sidecar\.dashboards\.(multicluster|annotations))\b/,
    "it is about the chart's dashboards, which ours replace",
  ],
  [
    /^(kube-state-metrics|prometheus-node-exporter)\.(fullnameOverride|nameOverride)$/,
    'its objects get our names, and keep no data',
  ],
];

const NOT_TRANSLATED: readonly (readonly [RegExp, string])[] = [
  [/^thanosRuler\./, 'add a ruler yourself; see docs/thanos.md'],
  [/^prometheus\.thanos\w+\./, 'the stack runs Thanos Query, which finds the sidecars; see docs/thanos.md'],
  [/\.extraSecret\./, 'it is a Secret, which is never printed; create it yourself'],
  [
    /\.(ignoreNamespaceSelectors|overrideHonorLabels)$/,
    "a stack's Prometheus must see the whole cluster; see docs/user-workloads.md",
  ],
  [
    /\.(alertingEndpoints|additionalAlertManagerConfigs)/,
    'give prometheus.alertmanagers an Alertmanager.fromAttributes(...)',
  ],
  [/\.networkPolicy\./, "use the part's prop networkPolicy"],
  [/\.podDisruptionBudget\./, 'a part with several replicas gets a PodDisruptionBudget of its own'],
  [/\.web\./, 'use webTlsSecretName and basicAuthSecretName'],
  [/\.serviceAccount\.name$/, 'each part has a ServiceAccount with our name; update what trusts the old one'],
  [
    /^grafana\.sidecar\.(datasources|alerts|plugins|notifiers)\./,
    'our sidecar reads only dashboards; use grafana.dataSources, or mount the files',
  ],
  [
    /^(windowsMonitoring|prometheus-windows-exporter|kubeDns)\./,
    'the stack does not scrape this; add a monitor for it',
  ],
];
const NO_PROP = 'it has no prop, or the chart has no such key; a JSON patch can change any object';

/** What became of one value. */
export type Outcome = Verdict & { readonly key: Key };

function verdictOf(key: Key, isOff: boolean): Verdict {
  const { path } = key;
  if (SAME.some(([pattern, ...values]) => pattern.test(path) && values.includes(key.value)))
    return { outcome: 'translated' };
  const reasonIn = (table: typeof NOT_NEEDED): string | undefined => table.find(([pattern]) => pattern.test(path))?.[1];
  const needless = reasonIn(NOT_NEEDED) ?? (isOff ? TURNED_OFF : undefined);
  return needless
    ? { outcome: 'not-needed', reason: needless }
    : { outcome: 'not-translated', reason: reasonIn(NOT_TRANSLATED) ?? NO_PROP };
}

/** Our stack has these whatever the values say. */
const ALWAYS_ON =
  /\.(serviceMonitor|monitor|datasources(\.alertmanager)?|hostRootFsMount|linux)$|^(kube-state-metrics|prometheus-node-exporter)$/;

/** One for each value that is set. */
export function outcomesOf(key: Key, inherited?: Verdict, isOff = false): Outcome[] {
  if (!key.isSet) return [];
  const verdict = key.verdict ?? inherited;
  const children = key.entries;
  if (children.length === 0) return [{ ...(verdict ?? verdictOf(key, isOff)), key }];
  const turnedOff = isOff || (isJsonObject(key.value) && key.value.enabled === false && !ALWAYS_ON.test(key.path));
  return children.flatMap((child) => outcomesOf(child, verdict, turnedOff));
}

/** The paths by reason. Where all beneath a path has one reason, that path stands for it. */
export function pathsByReason(outcomes: readonly Outcome[], wanted: Verdict['outcome']): Map<string, string[]> {
  const reasons = new Map<string, Set<string | undefined>>();
  for (const { key, reason } of outcomes)
    for (const path of key.ancestry)
      reasons.set(path, (reasons.get(path) ?? new Set<string | undefined>()).add(reason));
  const groups = new Map<string, Set<string>>();
  for (const { key, outcome, reason = '' } of outcomes) {
    if (outcome !== wanted) continue;
    const path = key.ancestry.find((ancestor) => reasons.get(ancestor)?.size === 1) ?? key.path;
    groups.set(reason, (groups.get(reason) ?? new Set<string>()).add(path));
  }
  return new Map([...groups].map(([reason, paths]) => [reason, [...paths]]));
}

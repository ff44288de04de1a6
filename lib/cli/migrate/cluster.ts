// The exporters, the kubelets and the control plane.
import { isIP } from 'node:net';
import { asMaps, type JsonObject, mapAt } from '../../formats/json';
import { namesOfResources, OTHER_RESOURCES, USUAL_RESOURCES } from '../../formats/kube-state-metrics';
import { call, type Code, hasVariable, unlessEmpty } from './code';
import { count, ifTrue, listOf, map, propsOf, secretKey, struct, text, textMap, texts, unless } from './conversions';
import { eachOf, giveUp, type Key } from './key';
import type { Migration } from './migration';
import { TURNED_OFF } from './network';
import { flagsOf, given, imageProps, jobOf, labelsOf, podProps } from './pods';

function exporterProps(
  migration: Migration,
  chart: Key,
  program: string,
  official: string,
  monitors: Key[],
): JsonObject {
  chart.at('enabled').same(true);
  const monitor = chart.at('prometheus', 'monitor');
  monitor.at('enabled').same(true);
  const jobs = [...monitors, monitor].map((one) => given(jobOf(migration, one, { findsPods: true })));
  return {
    name: chart.at('fullnameOverride').same(program) ? program : undefined,
    ...imageProps(chart.at('image'), { official }),
    labels: labelsOf(chart.at('customLabels')) ?? labelsOf(chart.at('commonLabels')),
    annotations: chart.at('annotations').take(textMap),
    ...podProps(chart),
    job: unlessEmpty(Object.assign({}, ...jobs)),
  };
}

/** node-exporter refuses these beside their successors, which we set. */
const OLD_FLAGS = { 'ignored-mount-points': 'mount-points-exclude', 'ignored-fs-types': 'fs-types-exclude' };

export function nodeExporterProps(migration: Migration): JsonObject {
  const chart = migration.values.at('prometheus-node-exporter');
  const older = migration.values.at('nodeExporter', 'serviceMonitor');
  const mounts = eachOf(chart.at('extraHostVolumeMounts').entries, (mount) => ({
    mount: propsOf(mount, { name: text, mountPath: text, readOnly: ifTrue, mountPropagation: text }),
    hostPath: propsOf(mount, { 'hostPath:path': text, type: text }),
  }));
  const flags = flagsOf(chart.at('extraArgs').items, /^(path\.(rootfs|procfs|sysfs|udev)|web\.listen-address)/);
  for (const key of [chart.at('hostNetwork'), chart.at('hostRootFsMount', 'enabled')]) key.same(true);
  chart.at('service', 'targetPort').same(chart.at('service', 'port').value ?? 9100);
  return {
    // The chart's pods ran there, so that namespace admits them.
    namespace: migration.namespaceOf(chart),
    port: chart.at('service', 'port').take(unless(9100, count)),
    ...exporterProps(migration, chart, 'node-exporter', 'quay.io/prometheus/node-exporter', [older]),
    extraArgs: unlessEmpty(
      flags.map((flag) =>
        Object.entries(OLD_FLAGS).reduce(
          (one, [old, now]) => one.replace(`filesystem.${old}`, `filesystem.${now}`),
          flag,
        ),
      ),
    ),
    volumes: unlessEmpty(mounts.map(({ mount, hostPath }) => ({ name: mount.name, hostPath }))),
    volumeMounts: unlessEmpty(mounts.map(({ mount }) => mount)),
  };
}

const LIST_FLAGS = {
  metricAllowlist: 'metric-allowlist',
  metricDenylist: 'metric-denylist',
  metricAnnotationsAllowList: 'metric-annotations-allowlist',
  namespaces: 'namespaces',
  namespacesDenylist: 'namespaces-denylist',
};
const LABELS_FLAG = '--metric-labels-allowlist=';

export function kubeStateMetricsProps(migration: Migration): JsonObject {
  const chart = migration.values.at('kube-state-metrics');
  const [usual, others] = [USUAL_RESOURCES, OTHER_RESOURCES].map(namesOfResources);
  const resources = (field: string): string[] =>
    eachOf(chart.at(field).items, (item) =>
      item.take((name) =>
        [...usual, ...others].includes(text(name)) ? text(name) : giveUp('kube-state-metrics has no such resource'),
      ),
    );
  const dropped = resources('collectorsExclude');
  const chosen = [...(unlessEmpty(resources('collectors')) ?? usual), ...resources('collectorsExtra')].filter(
    (one) => !dropped.includes(one),
  );
  const [labelFlags, otherFlags] = [true, false].map((wanted) =>
    chart.at('extraArgs').items.filter(({ value }) => String(value).startsWith(LABELS_FLAG) === wanted),
  );
  const labels = eachOf([...chart.at('metricLabelsAllowlist').items, ...labelFlags], (item) =>
    item.take((value) => exportedLabels(text(value).replace(LABELS_FLAG, ''), chosen)),
  );
  const lists = Object.entries(LIST_FLAGS).flatMap(
    ([field, flag]) =>
      chart.at(field).take((value) => `--${flag}=${Array.isArray(value) ? texts(value).join() : text(value)}`) ?? [],
  );
  const custom = chart.at('customResourceState');
  const monitors = [
    migration.values.at('kubeStateMetrics', 'serviceMonitor'),
    chart.at('prometheus', 'monitor', 'http'),
  ];
  return {
    namespace: migration.unlessOwn(migration.namespaceOf(chart)),
    excludedResources: unlessEmpty(usual.filter((one) => !chosen.includes(one))),
    additionalResources: unlessEmpty(others.filter((one) => chosen.includes(one))),
    exportedLabels: unlessEmpty(Object.assign({}, ...labels)),
    customResourceState: custom.at('enabled').isOn()
      ? custom
          .at('config')
          .take((value) =>
            asMaps(mapAt(value, 'spec').resources).length > 0 ? map(value) : giveUp('it has no spec.resources'),
          )
      : undefined,
    additionalRules: chart.at('rbac', 'extraRules').take(listOf(struct)),
    ...exporterProps(
      migration,
      chart,
      'kube-state-metrics',
      'registry.k8s.io/kube-state-metrics/kube-state-metrics',
      monitors,
    ),
    ...propsOf(chart, { hostNetwork: ifTrue, volumes: listOf(struct), volumeMounts: listOf(struct) }),
    extraArgs: unlessEmpty([
      ...lists,
      ...flagsOf(otherFlags, /^(resources|port|telemetry-port|metric-labels-allowlist)(=|$)/),
    ]),
  };
}

/** `pods=[a,b],nodes=[*]` */
function exportedLabels(list: string, reported: readonly string[]): JsonObject {
  const entries = [...list.matchAll(/([\w*]+)=\[([^\]]*)\]/g)].flatMap(([, resource, labels]) => {
    if (resource !== '*' && !reported.includes(resource))
      giveUp('it names a resource that is not reported; add that to additionalResources');
    return (resource === '*' ? reported : [resource]).map((one) => [one, labels.split(/\s*,\s*/)]);
  });
  return entries.length > 0 ? Object.fromEntries(entries) : giveUp('it is not written like pods=[team]');
}

const KUBELET_JOBS = {
  '/metrics': undefined,
  '/metrics/cadvisor': 'cAdvisor',
  '/metrics/probes': 'probes',
  '/metrics/resource': 'resource',
};

export function kubeletProps(migration: Migration): JsonObject {
  const monitor = migration.values.at('kubelet', 'serviceMonitor');
  for (const field of [
    'enabled',
    'kubelet',
    'cAdvisor',
    'probes',
    'resource',
    'https',
    'honorLabels',
    'honorTimestamps',
  ])
    monitor.at(field).same(true);
  const { interval, ...ofKubelet } = jobOf(migration, monitor);
  const jobs = Object.entries(KUBELET_JOBS).map(([path, prefix]) => [
    path,
    unlessEmpty(prefix ? jobOf(migration, monitor, { prefix }) : ofKubelet),
  ]);
  return {
    interval,
    tls: monitor.at('insecureSkipVerify').isOn(true) ? undefined : call('Tls.clusterCa'),
    jobs: unlessEmpty(Object.fromEntries(jobs)),
  };
}

/** The chart's key for each of our switches, and the usual port of each program that runs on its node. */
const CONTROL_PLANE = {
  apiServer: ['kubeApiServer'],
  coreDns: ['coreDns'],
  scheduler: ['kubeScheduler', 10_259],
  controllerManager: ['kubeControllerManager', 10_257],
  kubeProxy: ['kubeProxy', 10_249],
  etcd: ['kubeEtcd', 2381],
} as const;

/** The chart scrapes all of them unless it is told otherwise. */
export function controlPlaneProps(migration: Migration): JsonObject {
  const switches: JsonObject = {};
  const jobs: JsonObject = {};
  for (const [program, [key, usualPort]] of Object.entries(CONTROL_PLANE)) {
    const part = migration.values.at(key);
    const isOn = [part.at('enabled').isOn(true), part.at('serviceMonitor', 'enabled').isOn(true)].every(Boolean);
    switches[program] = isOn && !usualPort ? undefined : isOn;
    if (!isOn) {
      part.notNeeded(TURNED_OFF);
      continue;
    }
    const podLabels = program === 'apiServer' ? undefined : part.at('service', 'selector').take(textMap);
    const place = usualPort ? onHost(part, program, usualPort, podLabels) : { podLabels };
    jobs[program] = unlessEmpty({
      ...place,
      ...jobOf(migration, part.at('serviceMonitor'), { findsPods: program === 'coreDns' }),
    });
  }
  return { ...switches, jobs: unlessEmpty(jobs) };
}

function onHost(part: Key, program: string, usualPort: number, podLabels: JsonObject | undefined): JsonObject {
  const [service, monitor] = [part.at('service'), part.at('serviceMonitor')];
  const addresses = part
    .at('endpoints')
    .take(
      listOf((one) =>
        isIP(text(one)) || hasVariable(text(one)) ? text(one) : giveUp('it is not a list of IP addresses'),
      ),
    );
  const place = addresses ? { addresses } : { podLabels };
  const isAlwaysSecure = program === 'scheduler' || program === 'controllerManager';
  if (isAlwaysSecure && monitor.at('https').value === false) {
    for (const key of [monitor.at('https'), service.at('port'), service.at('targetPort')])
      key.notTranslated('Kubernetes has served this only over HTTPS since 1.23, so the job uses that');
    return place;
  }
  const [port, targetPort] = ['port', 'targetPort'].map((field) => service.at(field).take(count));
  const isSecure = monitor.at('https').isOn() || monitor.at('scheme').take(text) === 'https';
  const actual = (addresses ? port : targetPort) ?? usualPort;
  const isChecked = monitor.at('insecureSkipVerify').value === false;
  return {
    ...place,
    port: actual === usualPort ? undefined : actual,
    tls: (isAlwaysSecure ? isChecked : isSecure) ? tlsOf(monitor) : void monitor.at('insecureSkipVerify').translated(),
  };
}

/** The chart names files of the Secrets that Prometheus mounts. */
function tlsOf(monitor: Key): Code {
  const [ca, clientCertificate, clientKey] = ['caFile', 'certFile', 'keyFile'].map((field) =>
    monitor.at(field).take((path) => {
      const [, name, key] = /^\/etc\/prometheus\/secrets\/([^/]+)\/([^/]+)$/.exec(text(path)) ?? [];
      return name
        ? secretKey(name, key)
        : giveUp('it is not a file of a Secret in prometheusSpec.secrets; use Tls.secretCa');
    }),
  );
  const options = {
    serverName: monitor.at('serverName').take(text),
    ...(clientCertificate && clientKey && { clientCertificate, clientKey }),
  };
  if (monitor.at('insecureSkipVerify').isOn()) return call('Tls.insecureSkipVerify', options);
  return ca ? call('Tls.secretCa', ca, options) : call('Tls.clusterCa', options);
}

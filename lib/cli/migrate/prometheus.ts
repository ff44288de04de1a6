import { type JsonObject, mapAt } from '../../formats/json';
import { OLDEST_PROMETHEUS_VERSION, OLDEST_THANOS_VERSION } from '../../formats/version';
import type { Schema } from '../../schema/builders';
import { clean } from '../../schema/clean';
import { ALL_SELECTORS, MONITORING_KINDS, SELECTOR_FIELDS } from '../../schema/kinds';
import { prometheusSpec } from '../../schema/prometheus-spec';
import { labelSelector } from '../../schema/references';
import { remoteRead, remoteWrite } from '../../schema/remote';
import type { LabelSelector } from '../../schema/selectors';
import { readYaml } from '../input';
import { call, code, type Code, hasVariable, unlessEmpty } from './code';
import {
  count,
  duration,
  ifTrue,
  keyReference,
  listOf,
  map,
  plain,
  prometheusBytes,
  propsOf,
  relabelings,
  sizeOf,
  struct,
  text,
  textMap,
  texts,
  unless,
  valid,
} from './conversions';
import { holdsCredential } from './credentials';
import { type Conversion, eachOf, giveUp, isEmpty, type Key } from './key';
import type { Migration } from './migration';
import { networkOf } from './network';
import { given, imageProps, imageSince, jobOf, operatorPodProps, storageOf, versionSince } from './pods';

const IMAGE = { official: 'quay.io/prometheus/prometheus', oldest: OLDEST_PROMETHEUS_VERSION };
const OUR_FLAGS =
  /^(agent|config\.file|enable-feature|storage\.\w+\.(retention|wal-compression|path)|web\.(config|external-url|route-prefix|listen-address|enable-(otlp|remote|lifecycle))|scrape\.discovery-reload)/;
/** The operator's fields that are flags of Prometheus. */
const QUERY_FLAGS = {
  lookbackDelta: 'lookback-delta',
  maxConcurrency: 'max-concurrency',
  maxSamples: 'max-samples',
  timeout: 'timeout',
};
/** These have a prop, or cannot be set in a stack. */
const NO_SETTINGS = [
  ...ALL_SELECTORS,
  ...`version mode serviceAccountName alerting arbitraryFSAccessThroughSMs ignoreNamespaceSelectors overrideHonorLabels
  additionalAlertManagerConfigs additionalAlertRelabelConfigs tsdb`.split(/\s+/),
];
const SERVER_ONLY = [
  'retention',
  'retentionSize',
  'evaluationInterval',
  'remoteRead',
  'thanos',
  'enableAdminAPI',
  'query',
  'additionalAlertRelabelConfigs',
];

const seconds: Conversion<Code | undefined> = (value) => (value ? call('Duration.seconds', count(value)) : undefined);

/** The props of `prometheus`, or of `agent`. */
export function prometheusProps(migration: Migration, isAgent: boolean, hasAlertmanager: boolean): JsonObject {
  const part = migration.values.at('prometheus');
  const spec = part.at('prometheusSpec');
  const name = migration.resourceName('prometheus');
  const pods = operatorPodProps(part, spec, { program: 'prometheus', name, image: IMAGE, ourFlags: OUR_FLAGS });
  const { storage, bytes } = storageOf(spec.at('storageSpec'), spec.at('persistentVolumeClaimRetentionPolicy'));
  const web = propsOf(spec, { externalUrl: text, routePrefix: unless('/', text) }) as Record<
    string,
    string | undefined
  >;
  const exposure = networkOf(migration, {
    ...{ part, id: 'prometheus', workload: 'stack.scraper', namespace: migration.namespace, ...web },
    ...{ serviceName: migration.objectName('prometheus'), port: 9090, targetPort: 9090, nodePort: 30_090 },
    ourServiceName: `${isAgent ? 'prom-agent' : 'prometheus'}-${name}`,
  });
  const monitor = part.at('serviceMonitor');
  const isMonitored = monitor.at('selfMonitor').isOn(true);
  const queryFlags = Object.entries(isAgent ? {} : QUERY_FLAGS).flatMap(
    ([field, flag]) => spec.at('query', field).take((value) => `--query.${flag}=${text(value)}`) ?? [],
  );
  if (isAgent)
    for (const field of SERVER_ONLY) spec.at(field).notNeeded('an agent stores nothing and evaluates no rules');
  const props = {
    name,
    ...(isAgent ? {} : serverProps(migration, spec, bytes, hasAlertmanager)),
    storage,
    ...selection(migration, spec, isAgent),
    ...propsOf(spec, {
      replicas: unless(1, count),
      shards: unless(1, count),
      scrapeInterval: duration,
      scrapeTimeout: duration,
      externalLabels: textMap,
      enableFeatures: texts,
      enableRemoteWriteReceiver: ifTrue,
      'enableOTLPReceiver:enableOtlpReceiver': ifTrue,
      walCompression: (value) => (value ? undefined : false),
      enforcedNamespaceLabel: text,
      'minReadySeconds:minReadyDuration': seconds,
      'maximumStartupDurationSeconds:maximumStartupDuration': seconds,
      'serviceDiscoveryRole:discoveryRole': (value) =>
        value === 'Endpoints' ? code('DiscoveryRole.ENDPOINTS') : undefined,
    }),
    outOfOrderTimeWindow: spec.at('tsdb', 'outOfOrderTimeWindow').take(unless('0s', duration)),
    remoteWrite: remotes(
      migration,
      [...spec.at('remoteWrite').items, ...spec.at('additionalRemoteWrite').items],
      remoteWrite,
    ),
    ...additionalJobs(migration, spec),
    ...(exposure ? { exposure } : web),
    ...pods,
    extraArgs: unlessEmpty([...((pods.extraArgs as string[]) ?? []), ...queryFlags]),
    selfMonitoring: isMonitored ? undefined : false,
    job: isMonitored ? unlessEmpty(jobOf(migration, monitor, { findsPods: true })) : undefined,
    ...(!part.at('enabled').isOn(true) && { replicas: 0 }),
  };
  spec.at('portName').notNeeded('our Services and monitors find the port, which is called web');
  return { ...props, additionalSettings: unlessEmpty(otherSettings(spec)) };
}

function serverProps(
  migration: Migration,
  spec: Key,
  volume: number | undefined,
  hasAlertmanager: boolean,
): JsonObject {
  const alertRelabelings: Conversion<Code[]> = (value) =>
    hasAlertmanager
      ? relabelings(listOf(withOperatorNames)(value))
      : giveUp('the stack has no Alertmanager to send alerts to');
  return {
    // The chart's default. Ours would delete all but a day.
    retention: spec.at('retention').take(duration) ?? duration('10d'),
    ...propsOf(spec, {
      retentionSize: (value) =>
        prometheusBytes(value) > (volume ?? Infinity)
          ? giveUp('it is more than the volume, which would fill up first')
          : sizeOf(prometheusBytes(value)),
      evaluationInterval: duration,
      'enableAdminAPI:enableAdminApi': ifTrue,
      'additionalAlertRelabelConfigs:alertRelabelings': alertRelabelings,
    }),
    remoteRead: remotes(
      migration,
      [...spec.at('remoteRead').items, ...spec.at('additionalRemoteRead').items],
      remoteRead,
    ),
    thanos: thanosOf(migration, spec.at('thanos')),
  };
}

const withOperatorNames: Conversion<JsonObject> = (step) => {
  const { source_labels: sourceLabels, target_label: targetLabel, ...rest } = map(step);
  return given({ ...rest, sourceLabels, targetLabel });
};

/** Without a selector of its own, the chart takes only objects with the label of its release. */
function selection(migration: Migration, spec: Key, isAgent: boolean): JsonObject {
  // The API server drops the fields that a selector does not have.
  const selectorAt = (key: Key): LabelSelector =>
    key.take(
      (value) => clean(labelSelector, { ...map(value), matchLabels: textMap(mapAt(value, 'matchLabels')) }).value,
    ) ?? {};
  const usable = MONITORING_KINDS.filter((kind) => !isAgent || kind !== 'PrometheusRule');
  const kinds = usable.flatMap((kind) => {
    const [objects, namespaces] = SELECTOR_FIELDS[kind].map((field) => spec.at(field));
    const byRelease =
      spec.at(`${objects.name}NilUsesHelmValues`).isOn(true) && Object.keys(mapAt(objects.value)).length === 0;
    if (kind === 'ScrapeConfig' && objects.value === null && !byRelease) return [];
    const selector = byRelease ? { matchLabels: { release: migration.release } } : selectorAt(objects);
    return {
      kind: code(`MonitorKind.${kind.replace(/\B(?=[A-Z])/g, '_').toUpperCase()}`),
      selector,
      namespaceSelector: selectorAt(namespaces),
    };
  });
  const shared = Object.entries(kinds[0].selector.matchLabels ?? {}).filter(([label, value]) =>
    kinds.every(({ selector }) => selector.matchLabels?.[label] === value),
  );
  const tidy = (
    { matchLabels = {}, matchExpressions }: LabelSelector,
    without = new Map<string, string>(),
  ): object | undefined =>
    unlessEmpty({
      matchLabels: unlessEmpty(
        Object.fromEntries(Object.entries(matchLabels).filter(([label]) => !without.has(label))),
      ),
      matchExpressions: unlessEmpty(matchExpressions),
    });
  const selectors = kinds
    .map(({ kind, selector, namespaceSelector }) => ({
      kind,
      selector: tidy(selector, new Map(shared)),
      namespaceSelector: tidy(namespaceSelector),
    }))
    .filter(({ selector, namespaceSelector }) => selector ?? namespaceSelector);
  return {
    namespaces: operatorScope(migration),
    monitorKinds: kinds.length < usable.length ? kinds.map(({ kind }) => kind) : undefined,
    monitorLabels: unlessEmpty(Object.fromEntries(shared)),
    monitorSelectors: unlessEmpty(selectors),
  };
}

/** A Prometheus gets only what its operator sees. */
function operatorScope({ values, namespace }: Migration): Code | undefined {
  const operator = values.at('prometheusOperator');
  const own = operator.at('namespaces', 'releaseNamespace').isOn() ? [namespace] : [];
  const named = [...own, ...(operator.at('namespaces', 'additional').take(texts) ?? [])];
  const denied = operator.at('denyNamespaces').take(texts);
  return named.length > 0 ? call('Namespaces.named', ...named) : denied && call('Namespaces.excluding', ...denied);
}

function remotes(migration: Migration, keys: readonly Key[], schema: Schema<object>): JsonObject[] | undefined {
  const all = eachOf(keys, (remote) => {
    const { bearerToken, url, ...rest } = mapAt(remote.value);
    // Until synth, nobody knows what a variable of Flux stands for.
    valid(schema)({ ...rest, url: hasVariable(text(url)) ? 'http://host' : url });
    const { name, headers, remoteTimeout, writeRelabelConfigs, ...others } = map(rest);
    const props = {
      url,
      name,
      headers,
      timeout: remoteTimeout && duration(remoteTimeout),
      relabelings: writeRelabelConfigs && relabelings(writeRelabelConfigs),
      additionalSettings: unlessEmpty(others),
    };
    remote.translated();
    return {
      ...props,
      auth: bearerToken
        ? call('Auth.bearer', migration.secretFor(remote.at('bearerToken'), 'remote-token'))
        : undefined,
    };
  });
  return unlessEmpty(all);
}

function additionalJobs(migration: Migration, spec: Key): JsonObject {
  const [inline, secret] = [spec.at('additionalScrapeConfigs'), spec.at('additionalScrapeConfigsSecret')];
  // What jobs in a Secret discover is not known at synth, and the chart allowed this role.
  const inSecret = (reference: Code | undefined): JsonObject =>
    reference
      ? { additionalScrapeConfigsSecret: reference, grantedDiscoveryRoles: [code('DiscoveryRole.ENDPOINTS')] }
      : {};
  if (secret.at('enabled').isOn()) return inSecret(secret.take(keyReference));
  const jobs = typeof inline.value === 'string' ? readYaml(inline.value) : inline.value;
  if (holdsCredential(jobs)) return inSecret(migration.secretFor(inline, 'additional-scrape-configs.yaml'));
  return { additionalScrapeConfigs: inline.take((value) => listOf(map)(plain(value) && jobs)) };
}

function thanosOf(migration: Migration, thanos: Key): JsonObject | undefined {
  if (!thanos.isSet) return undefined;
  const store = thanos.at('objectStorageConfig');
  const inline = store.at('secret');
  const { version, image } = imageProps(migration.values.at('prometheusOperator', 'thanosImage'), {
    official: 'quay.io/thanos/thanos',
    oldest: OLDEST_THANOS_VERSION,
  });
  const reference = store.at('existingSecret').isSet ? store.at('existingSecret') : store;
  const own = given(
    propsOf(thanos, { version: versionSince(OLDEST_THANOS_VERSION), 'baseImage:image': text, resources: struct }),
  );
  const whole = thanos.at('image').take(imageSince(OLDEST_THANOS_VERSION));
  return {
    ...(whole ? { image: whole } : { version, image }),
    ...own,
    objectStorageSecret:
      inline.isSet && reference === store
        ? migration.secretFor(inline, 'object-storage.yaml')
        : reference.take(keyReference),
  };
}

/** The other fields of the operator's resource go on under their own names. */
function otherSettings(spec: Key): JsonObject {
  const schemas: Readonly<Record<string, Schema<unknown>>> = prometheusSpec.properties;
  const cleared = ['replicaExternalLabelName', 'prometheusExternalLabelName'].filter((field) =>
    spec.at(`${field}Clear`).isOn(),
  );
  const fields = [...spec.fields, ...spec.at('additionalConfig').fields].flatMap((key) => {
    if (key.verdict || !Object.hasOwn(schemas, key.name) || NO_SETTINGS.includes(key.name)) return [];
    if (key.name === 'remoteWrite' || key.name === 'remoteRead') return [];
    // Helm's templates leave out false and 0.
    const value = key.take((one) => (one && !isEmpty(one) ? valid(schemas[key.name])(one) : undefined));
    return [[key.name, value]];
  });
  return Object.fromEntries([...fields, ...cleared.map((field) => [field, ''])]);
}

// What the chart's workloads have in common: pods, images, volumes, and the jobs that scrape them.
import { type JsonObject, mapAt } from '../../formats/json';
import { isFullVersion, parseVersion, versionAtLeast, versionInTag } from '../../formats/version';
import { call, code, type Code, hasVariable, unlessEmpty } from './code';
import {
  duration,
  ifTrue,
  listOf,
  map,
  millis,
  propsOf,
  quantityBytes,
  relabelings,
  sizeOf,
  struct,
  text,
  textMap,
  texts,
} from './conversions';
import { type Conversion, eachOf, giveUp, type Key } from './key';
import type { Migration } from './migration';

const OUR_LABELS = /^app\.kubernetes\.io\/(name|instance|managed-by)$/;
const OUR_SECURITY: JsonObject = {
  runAsUser: 1000,
  runAsGroup: 2000,
  fsGroup: 2000,
  runAsNonRoot: true,
  seccompProfile: { type: 'RuntimeDefault' },
};

export function labelsOf(key: Key): JsonObject | undefined {
  const pairs = eachOf(key.fields, (label) => {
    if (OUR_LABELS.test(label.name)) giveUp('this label selects the workload, and cannot be changed');
    label.translated();
    return textMap({ [label.name]: label.value });
  });
  return unlessEmpty(Object.fromEntries(pairs.flatMap((pair) => Object.entries(pair))));
}

const securityContext: Conversion<unknown> = (value) => {
  const { enabled, ...fields } = map(value);
  const differing = Object.entries(fields).filter(
    ([name, field]) => JSON.stringify(field) !== JSON.stringify(OUR_SECURITY[name]),
  );
  return enabled === false || differing.length === 0 ? undefined : struct(Object.fromEntries(differing));
};

export const secretNames = listOf((item) => text(mapAt(item).name ?? item));

/** The keys that the operator's resources and the subcharts spell alike. */
export function podProps(pod: Key, serviceAccount = pod.at('serviceAccount')): JsonObject {
  return {
    ...propsOf(pod, {
      resources: struct,
      nodeSelector: textMap,
      tolerations: listOf(struct),
      affinity: struct,
      topologySpreadConstraints: listOf(struct),
      priorityClassName: text,
      hostAliases: listOf(struct),
      dnsConfig: struct,
      securityContext,
      containerSecurityContext: struct,
      imagePullSecrets: secretNames,
    }),
    podLabels: labelsOf(pod.at('podLabels')) ?? labelsOf(pod.at('podMetadata', 'labels')),
    podAnnotations: pod.at('podAnnotations').take(textMap) ?? pod.at('podMetadata', 'annotations').take(textMap),
    serviceAccountAnnotations: serviceAccount.at('annotations').take(textMap),
    serviceAccountLabels: labelsOf(serviceAccount.at('labels')),
  };
}

export interface Image {
  /** With its registry. */
  readonly official: string;
  readonly oldest?: string;
}

const tooOld = (oldest: string): string =>
  `this library runs ${oldest} or later, so the program has its default version`;

/** A version that this library runs, or a variable of Flux. */
export const versionSince =
  (oldest = '0'): Conversion<string> =>
  (value) => {
    if (hasVariable(text(value))) return text(value);
    const version = parseVersion(text(value))?.join('.') ?? giveUp('it is not a version; give three numbers');
    return versionAtLeast(version, oldest) ? version : giveUp(tooOld(oldest));
  };

/** An image with its tag, unless that is of a version that this library does not run. */
export const imageSince =
  (oldest: string): Conversion<string> =>
  (value) => {
    const version = versionInTag(text(value)) ?? '';
    return isFullVersion(version) && !versionAtLeast(version, oldest) ? giveUp(tooOld(oldest)) : text(value);
  };

/** `version`, and `image` where that is not the official one. */
export function imageProps(
  key: Key,
  { official, oldest = '0' }: Image,
): { version?: string; image?: string; imagePullPolicy?: Code } {
  const [usualRegistry, ...usualPath] = official.split('/');
  const [registry, path, tag, sha] = ['registry', 'repository', 'tag', 'sha'].map((field) => key.at(field).take(text));
  // Older charts have the registry in the repository.
  const repository =
    /^[^/]*[.:][^/]*\//.test(path ?? '') && !registry
      ? path!
      : `${registry ?? usualRegistry}/${path ?? usualPath.join('/')}`;
  const policy = key.at('pullPolicy').take((value) => ({ Always: 'ALWAYS', Never: 'NEVER' })[text(value)]);
  const imagePullPolicy = policy === 'ALWAYS' || policy === 'NEVER' ? code(`PullPolicy.${policy}`) : undefined;
  const version = parseVersion(tag?.split('@')[0] ?? '')?.join('.');
  const image = repository === official ? undefined : repository;
  if (version && !versionAtLeast(version, oldest)) {
    for (const field of ['tag', 'sha']) key.at(field).notTranslated(tooOld(oldest));
    return { image, imagePullPolicy };
  }
  const isPlain = !tag || (!image && /^v?\d+\.\d+\.\d+(-distroless)?$/.test(tag));
  if (isPlain && !sha) return { version, image, imagePullPolicy };
  const digest = sha ? `@sha256:${sha.replace(/^sha256:/, '')}` : '';
  return { image: `${repository}${tag ? `:${tag}` : ''}${digest}`, imagePullPolicy };
}

/** @param ours Matches the flags that this library sets itself. */
export function flagsOf(keys: readonly Key[], ours: RegExp): string[] {
  return eachOf(keys, (key) =>
    key.take((given) => {
      const { name, value } = mapAt(given);
      const flag = text(name ? `--${text(name)}${value == null || value === '' ? '' : `=${String(value)}`}` : given);
      if (!flag.startsWith('-')) giveUp('it is not a flag; write it as --name=value');
      return ours.test(flag.replace(/^--?(no-)?/, '')) ? giveUp('this library sets that flag; use its prop') : flag;
    }),
  );
}

export interface OperatorPods {
  readonly program: 'prometheus' | 'alertmanager';
  readonly name: string;
  readonly image: Image;
  readonly ourFlags: RegExp;
}

/** The pods of the operator's Prometheus or Alertmanager. */
export function operatorPodProps(part: Key, spec: Key, { program, name, image, ourFlags }: OperatorPods): JsonObject {
  const props = podProps(spec, part.at('serviceAccount'));
  const logs = Object.entries({ logLevel: 'info', logFormat: 'logfmt' }).flatMap(([field, usual]) => {
    const value = spec.at(field).take(text) ?? usual;
    return value === usual ? [] : `--log.${field.slice(3).toLowerCase()}=${value}`;
  });
  const containers = (field: string): unknown[] | undefined =>
    unlessEmpty(
      eachOf(spec.at(field).items, (container) => {
        const { name: own, image: reference } = mapAt(container.value);
        const isOperators = String(own).endsWith('config-reloader');
        if (isOperators) container.notNeeded('our sidecar takes the place of the reloader');
        else if (!reference && own !== program) giveUp('it changes a container that our pod does not have');
        return isOperators ? undefined : container.take(struct);
      }),
    );
  const images = imageProps(spec.at('image'), image);
  const version = spec.at('version').take(versionSince(image.oldest));
  return {
    name,
    ...images,
    ...(version && { version }),
    labels: labelsOf(part.at('additionalLabels')),
    annotations: part.at('annotations').take(textMap),
    ...props,
    ...antiAffinity(spec, props.affinity, { 'app.kubernetes.io/name': program, 'app.kubernetes.io/instance': name }),
    ...propsOf(spec, {
      hostNetwork: ifTrue,
      secrets: texts,
      configMaps: texts,
      volumes: listOf(struct),
      volumeMounts: listOf(struct),
    }),
    containers: containers('containers'),
    initContainers: containers('initContainers'),
    extraArgs: unlessEmpty([...logs, ...flagsOf(spec.at('additionalArgs').items, ourFlags)]),
  };
}

function antiAffinity(spec: Key, given: unknown, matchLabels: JsonObject): JsonObject {
  const isHard = spec.at('podAntiAffinity').take(text) === 'hard';
  const topologyKey = spec.at('podAntiAffinityTopologyKey').take(text) ?? 'kubernetes.io/hostname';
  if (!isHard && topologyKey === 'kubernetes.io/hostname') return {};
  const podAffinityTerm = { topologyKey, labelSelector: { matchLabels } };
  const podAntiAffinity = isHard
    ? { requiredDuringSchedulingIgnoredDuringExecution: [podAffinityTerm] }
    : { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm }] };
  return { affinity: { ...mapAt(given), podAntiAffinity } };
}

const GIBIBYTE = 1024 ** 3;

/** The operator's `storage`, under the names that keep the claims. */
export function storageOf(storage: Key, policy: Key): { storage?: Code; bytes?: number } {
  if (isGiven(storage.at('emptyDir'))) {
    const bytes = storage.at('emptyDir', 'sizeLimit').take(quantityBytes);
    return { storage: bytes ? call('Storage.emptyDir', sizeOf(bytes)) : undefined, bytes };
  }
  const isEphemeral = storage.at('ephemeral').isSet;
  const template = isEphemeral ? storage.at('ephemeral', 'volumeClaimTemplate') : storage.at('volumeClaimTemplate');
  if (!template.isSet) return {};
  const spec = template.at('spec');
  const bytes = spec.at('resources', 'requests', 'storage').take(quantityBytes);
  const options = {
    ...propsOf(spec, { storageClassName: text, selector: struct }),
    accessModes: spec.at('accessModes').same(['ReadWriteOnce']) ? undefined : spec.at('accessModes').take(texts),
  };
  // A claim that exists keeps its size, whatever the template says.
  const size = sizeOf(bytes ?? GIBIBYTE);
  if (isEphemeral) return { storage: call('Storage.ephemeral', size, options), bytes };
  const deletes = (when: string): true | undefined => ifTrue(policy.at(when).take(text) === 'Delete');
  const persistent = {
    ...options,
    claimTemplateName: template.at('metadata', 'name').take(text),
    disableSubPath: storage.at('disableMountSubPath').take(ifTrue),
    deleteWhenDeleted: deletes('whenDeleted'),
    deleteWhenScaled: deletes('whenScaled'),
  };
  return { storage: call('Storage.persistent', size, persistent), bytes };
}

const isGiven = ({ value }: Key): boolean => value != null;

/** Our exporters are found as pods, and not through a Service. */
const podRelabelings: Conversion<Code[]> = (value) => {
  const json = JSON.stringify(value).replaceAll(
    '__meta_kubernetes_endpoint_node_name',
    '__meta_kubernetes_pod_node_name',
  );
  if (/__meta_kubernetes_(service|endpoint)/.test(json))
    giveUp("our job finds pods, which have no Service's labels; use the pod's");
  return relabelings(JSON.parse(json));
};

export interface JobKeys {
  /** Before `relabelings` and `interval`, as in `cAdvisorRelabelings`. */
  readonly prefix?: string;
  readonly findsPods?: boolean;
}

/** What one of the chart's ServiceMonitors changes of a job. */
export function jobOf(migration: Migration, monitor: Key, { prefix, findsPods }: JobKeys = {}): JsonObject {
  const at = (field: string): Key => monitor.at(prefix ? prefix + field[0].toUpperCase() + field.slice(1) : field);
  const shared = migration.values.at('prometheus', 'prometheusSpec', 'scrapeInterval');
  const interval = at('interval').take(millis) ?? shared.take(millis) ?? 30_000;
  // The job adds this label itself.
  const isOurs = (step: unknown): boolean => mapAt(step).targetLabel === 'metrics_path';
  return {
    interval: at('interval').take(duration),
    scrapeTimeout: at('scrapeTimeout').take((value) =>
      millis(value) > interval ? giveUp('it is longer than the interval') : duration(value),
    ),
    relabelings: at('relabelings').take((value) =>
      unlessEmpty(
        (findsPods ? podRelabelings : relabelings)(
          Array.isArray(value) ? value.filter((step) => !isOurs(step)) : value,
        ),
      ),
    ),
    metricRelabelings: at('metricRelabelings').take(relabelings),
  };
}

export function given(props: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(props).filter(([, value]) => value !== undefined));
}

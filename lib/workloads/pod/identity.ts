import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { KubeObject } from '../../cdk8s/objects';
import type { Account } from '../../checks/input';
import { refuse } from '../../findings/report';
import { INSTANCE_LABEL, MANAGED_BY_LABEL } from '../../formats/delivery-tools';
import type { Labels } from '../../formats/json';
import { isFullVersion, versionAtLeast, versionInTag } from '../../formats/version';
import { nameOf, namespaceOf } from '../../props/names';
import { selectorProblems } from '../../schema/selectors';
import type { PodOptions } from './options';

export const SHARD_LABEL = 'cdk8s-prometheus/shard';
export const MODE_LABEL = 'cdk8s-prometheus/mode';
export const OPERATOR_SHARD_LABEL = 'operator.prometheus.io/shard';
/** Kubernetes labels each pod with the StatefulSet's name and a hash of 11 characters. */
export const MAX_STATEFUL_SET_NAME = 52;

/** The releases of one program that we can run. */
export interface Versions {
  readonly defaultVersion: string;
  readonly oldestVersion?: string;
  /** For an image of the user's that does not tell its version. Newer programs must accept what we emit for it. */
  readonly assumedVersion?: string;
}

/** What a workload runs, and what its objects are called. */
export interface Program extends Versions {
  /** As in `app.kubernetes.io/name`. */
  readonly app: string;
  /** The name of its main objects, such as `alertmanager-main`, from the user's `name`. */
  readonly objectName: (instance: string) => string;
  /** The longest that `objectName` may be. */
  readonly longestName?: number;
  readonly defaultNamespace?: string;
  readonly repository: string;
  /** Before the version in a tag; `v` unless given. */
  readonly tagPrefix?: string;
  /** It comes with the library, and has no version to label it with. */
  readonly unversioned?: boolean;
  /** Whether the operator makes the pods. */
  readonly operatorManaged?: boolean;
  /** What we put over the user's options. */
  readonly podOptions?: PodOptions;
  /** After `objectName` in the name of its pods' ServiceAccount. */
  readonly accountSuffix?: string;
}

/** The version without its `v`: the one given, else that in the image's tag. */
export function versionOf(
  scope: IConstruct,
  field: string,
  { version, image = '' }: PodOptions,
  { defaultVersion, oldestVersion, assumedVersion = defaultVersion }: Versions,
): string {
  const inTag = versionInTag(image);
  const unstated = hasTagOrDigest(image) ? assumedVersion : defaultVersion;
  const chosen = version?.replace(/^v/, '') ?? (inTag && isFullVersion(inTag) ? inTag : unstated);
  if (!isFullVersion(chosen))
    refuse(scope, field, `"${version}" is not a version; give three numbers, such as ${defaultVersion}`);
  if (!oldestVersion || versionAtLeast(chosen, oldestVersion)) return chosen;
  return refuse(scope, field, `"${chosen}" is too old; use ${oldestVersion} or later`);
}

/** What one workload is called, labelled and selected by, and which program it runs. */
export class Identity {
  public readonly app: string;
  /** The user's `name`. */
  public readonly instance: string;
  public readonly name: string;
  public readonly namespace: string;
  /** The ServiceAccount that its pods run as. */
  public readonly account: Account;
  public readonly options: PodOptions;
  public readonly version: string;
  public readonly image: string;
  /** Matches the pods of every shard. It holds nothing that changes, since a workload's selector cannot. */
  public readonly selector: Labels;
  /** For its objects and its pods. */
  public readonly labels: Labels;

  constructor(
    public readonly scope: Construct,
    public readonly program: Program,
    given: PodOptions,
  ) {
    const options = (this.options = { ...given, ...program.podOptions });
    const { app, objectName, longestName = MAX_STATEFUL_SET_NAME } = program;
    this.app = app;
    this.instance = nameOf(scope, options.name, longestName - objectName('').length);
    this.name = objectName(this.instance);
    this.namespace = namespaceOf(scope, options.namespace ?? program.defaultNamespace);
    this.account = { name: this.name + (program.accountSuffix ?? ''), namespace: this.namespace };
    this.version = versionOf(scope, 'version', options, program);
    this.image = tagged(options.image ?? this.mirror(program.repository), `${program.tagPrefix ?? 'v'}${this.version}`);
    const names = { 'app.kubernetes.io/name': app, [INSTANCE_LABEL]: this.instance };
    this.selector = {
      ...names,
      [MANAGED_BY_LABEL]: program.operatorManaged ? 'prometheus-operator' : 'cdk8s-prometheus',
    };
    const version: Labels = program.unversioned ? {} : { 'app.kubernetes.io/version': this.version };
    this.labels = { ...names, [MANAGED_BY_LABEL]: 'cdk8s-prometheus', ...version };
    for (const field of ['labels', 'podLabels'] as const) {
      const key = Object.keys(options[field] ?? {}).find((label) => label in this.selector);
      if (key) refuse(scope, field, `${key} is one of the labels that select this workload; choose another key`);
    }
    for (const field of ['labels', 'podLabels', 'serviceAccountLabels', 'nodeSelector'] as const) {
      const [problem] = selectorProblems({ matchLabels: options[field] }, field);
      if (problem) refuse(scope, field, problem.message);
    }
  }

  public mirror(reference: string): string {
    return mirrored(reference, this.options.imageRegistry);
  }

  public metadata(name: string = this.name, labels: Labels = {}): ApiObjectMetadata {
    const { options, namespace } = this;
    return {
      name,
      namespace,
      labels: { ...this.labels, ...options.labels, ...labels },
      annotations: options.annotations,
    };
  }

  /** Creates one of its objects of the core group, such as a Service. */
  public emit(id: string, kind: string, contents: object, metadata = this.metadata()): ApiObject {
    return new KubeObject(this.scope, id, { apiVersion: 'v1', kind, metadata, ...contents });
  }
}

/** Replaces the registry of an image reference. A mirror may end in a path. */
export function mirrored(reference: string, registry: string | undefined): string {
  if (!registry) return reference;
  const [first, ...rest] = reference.split('/');
  const hasRegistry = rest.length > 0 && /[.:]|^localhost$/.test(first);
  const path = hasRegistry ? rest.join('/') : rest.length > 0 ? reference : `library/${reference}`;
  return `${registry.replace(/\/+$/, '')}/${path}`;
}

const hasTagOrDigest = (reference: string): boolean => /[:@][^/]*$/.test(reference);

/** Adds the tag, unless the reference has a tag or a digest already. */
export function tagged(reference: string, tag: string): string {
  return hasTagOrDigest(reference) ? reference : `${reference}:${tag}`;
}

import { append, asText, type JsonObject, type Labels, labelsAt, mapAt, scalarText } from '../formats/json';
import type { CheckedObject } from './input';
import { LabelIndex, type Labelled } from './label-index';
import { type ExposedPort, isOperatorInstance, type Pods, podTemplateOf, servicePorts, WORKLOAD_KINDS } from './pods';

const WORKLOAD_GROUPS = ['', 'apps', 'batch', 'argoproj.io'];
/** Kubernetes' own groups, and common ones whose controllers make no pods and no Services. */
const INERT_GROUP =
  /^[a-z]+$|(k8s\.io|monitoring\.coreos\.com|cert-manager\.io|external-secrets\.io|bitnami\.com|istio\.io|route\.openshift\.io)$/;

/** One object of the input. */
export interface Entry extends Labelled {
  readonly index: number;
  readonly source: CheckedObject;
  readonly manifest: JsonObject;
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  readonly spec: JsonObject;
}

export interface Service extends Entry {
  readonly ports: readonly ExposedPort[];
}

/** Its `labels` are those of its pods. */
export interface PodOwner extends Entry, Pods {}

export function titleOf({ kind, namespace, name }: Entry): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** The input, indexed. */
export class Inventory {
  public readonly entries: readonly Entry[];
  public readonly services: LabelIndex<Service>;
  public readonly workloads: LabelIndex<PodOwner>;
  private readonly byName = new Map<string, Entry[]>();

  private readonly controlled = new Set<string | undefined>();

  constructor(objects: readonly CheckedObject[]) {
    this.entries = objects.map(toEntry);
    const services: Service[] = [];
    const workloads: PodOwner[] = [];
    for (const entry of this.entries) {
      const { group, kind, name, namespace, manifest } = entry;
      if (WORKLOAD_GROUPS.includes(group) && WORKLOAD_KINDS.includes(kind)) {
        if (!isHelmHook(manifest)) workloads.push({ ...entry, ...podTemplateOf(manifest) });
      } else if (isOperatorInstance(group, kind)) {
        workloads.push({ ...entry, ...podTemplateOf(manifest) });
      } else if (group === '' && kind === 'Service') {
        services.push(Object.assign(entry, { ports: servicePorts(manifest) }));
      } else if (group === '') {
        append(this.byName, `${kind}/${kind === 'Namespace' ? undefined : namespace}/${name}`, entry);
      } else if (!INERT_GROUP.test(group)) {
        this.controlled.add(namespace);
      }
    }
    this.services = new LabelIndex(services);
    this.workloads = new LabelIndex(workloads);
  }

  /** Secrets, accounts and the like. There may be one for each cluster. */
  public named(kind: string, namespace: string | undefined, name: string): readonly Entry[] {
    return this.byName.get(`${kind}/${namespace}/${name}`) ?? [];
  }

  /** Whether the namespace has a custom resource that may stand for pods and Services, as a database's does. */
  public hasController(namespace: string | undefined): boolean {
    return this.controlled.has(namespace) || this.controlled.has(undefined);
  }

  /** Unknown where the Namespace is not in the input. */
  public namespaceLabels(name: string): Labels | undefined {
    return this.named('Namespace', undefined, name).at(-1)?.labels;
  }

  /** The workloads of the input that are behind a Service. */
  public workloadsBehind(service: Service): PodOwner[] {
    if (this.workloads.isEmpty) return [];
    const matchLabels = labelsAt(service.spec, 'selector');
    if (Object.keys(matchLabels).length === 0) return [];
    return this.workloads.select(service.namespace ? [service.namespace] : [], { matchLabels });
  }
}

/** A test or a migration runs for a moment, and is not what a monitor means. */
function isHelmHook(manifest: JsonObject): boolean {
  return /^(Job|Pod)$/.test(scalarText(manifest.kind)) && 'helm.sh/hook' in mapAt(manifest, 'metadata', 'annotations');
}

function toEntry(source: CheckedObject, index: number): Entry {
  const manifest = mapAt(source.manifest);
  const { name, namespace } = mapAt(manifest, 'metadata');
  const apiVersion = asText(manifest.apiVersion) ?? '';
  return {
    index,
    source,
    manifest,
    group: apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/'))),
    kind: asText(manifest.kind) ?? '',
    name: asText(name) ?? '',
    namespace: asText(namespace),
    labels: labelsAt(manifest, 'metadata', 'labels'),
    spec: mapAt(manifest, 'spec'),
  };
}

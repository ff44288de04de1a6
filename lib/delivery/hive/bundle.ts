import { createHash } from 'node:crypto';
import type { ApiObjectProps, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { beforeSynth } from '../../cdk8s/lifecycle';
import { clusterObject, KubeObject } from '../../cdk8s/objects';
import { appliedSize, MAX_APPLIED_SIZE } from '../../formats/delivery-tools';
import { error, warning } from '../../diagnostics/diagnostic';
import { refuse, report } from '../../findings/report';
import { mapAt } from '../../formats/json';
import { isDnsLabel, isDnsSubdomain } from '../../formats/names';
import { compareText } from '../../formats/text';
import { fitName, nameOf } from '../../props/names';
import { enableChecks } from '../../synth/app-checks';
import { HIVE_TEMPLATE_ANNOTATION } from '../../workloads/prometheus/cluster-label';
import { sendToClusters } from '../../workloads/prometheus/equal-series';
import { adoptCharts, objectsOf, validateOtherApps } from './charts';
import { identityOf, type Resource, resourceOf, review } from './review';
import type { SyncedSecret, SyncSetOptions } from './sync-sets';

const BUNDLE_LABEL = 'cdk8s-prometheus/sync-set';
/** etcd takes 1.5 MiB, of which the server's own fields need some. */
const MAX_STORED_SIZE = 1_400_000;
/** For a set's suffix and modes, and its chart's labels. */
const ENVELOPE = 1024;

export interface Target {
  readonly kind: 'SyncSet' | 'SelectorSyncSet';
  /** Absent for a SelectorSyncSet. */
  readonly namespace?: string;
  /** The fields of the spec that choose clusters. */
  readonly clusters: object;
  /** Those clusters, where they are known. */
  readonly clusterNames?: readonly string[];
}

/** Some charts as Hive's sets. They are made last in each synth, when the charts are complete and checked. */
export class Bundle {
  public readonly name: string;
  private readonly charts: readonly Chart[];
  private readonly secretMappings: object[];

  constructor(
    private readonly owner: Construct,
    private readonly options: SyncSetOptions,
    private readonly target: Target,
  ) {
    this.name = nameOf(owner, options.name);
    this.secretMappings = (options.secrets ?? []).map((secret, index) => this.mapping(secret, `secrets[${index}]`));
    adoptCharts(owner, options.charts);
    this.charts = [...options.charts];
    this.charts.forEach(enableChecks);
    for (const chart of this.charts) sendToClusters(chart, target.clusterNames);
    beforeSynth(owner, 'wrap', () => this.emit());
  }

  private mapping(secret: SyncedSecret, field: string): object {
    const { owner, target } = this;
    const { name, namespace = target.namespace, targetName = name, targetNamespace } = secret;
    const demand = (prop: string, value: string | undefined, isValid: (text: string) => boolean): void => {
      if (value === undefined || !isValid(value))
        refuse(owner, `${field}.${prop}`, `got ${JSON.stringify(value)}; give a valid name`);
    };
    demand('name', name, isDnsSubdomain);
    demand('namespace', namespace, isDnsLabel);
    demand('targetName', targetName, isDnsSubdomain);
    demand('targetNamespace', targetNamespace, isDnsLabel);
    if (target.namespace && namespace !== target.namespace) {
      const message = `a SyncSet reads Secrets in ${target.namespace} only, not "${namespace}"; move the Secret`;
      refuse(owner, `${field}.namespace`, message);
    }
    return { sourceRef: { name, namespace }, targetRef: { name: targetName, namespace: targetNamespace } };
  }

  private emit(): void {
    const { owner, charts, secretMappings } = this;
    const prune = this.options.prune ?? false;
    owner.node.tryRemoveChild('sets');
    const holder = new Construct(owner, 'sets');
    for (const failure of validateOtherApps(owner, charts)) report(owner, error('invalid-chart', 'charts', failure));
    const resources = review(owner, objectsOf(charts).map(resourceOf));
    if (resources.length + secretMappings.length === 0) {
      report(
        owner,
        error('invalid-chart', 'charts', 'they contain no object; give the charts to deploy to the clusters'),
      );
    }

    const room = MAX_APPLIED_SIZE - appliedSize(this.manifest('', prune, {})) - ENVELOPE;
    for (const part of partsOf(resources, room, prune)) {
      const manifest = this.manifest(part.suffix, part.prune, {
        applyBehavior: part.oversized ? 'CreateOrUpdate' : 'Apply',
        enableResourceTemplates: part.resources.every(isTemplate) || undefined,
        resources: part.resources.map((resource) => resource.manifest),
      });
      this.judgeSize(part, manifest);
      this.place(holder, manifest);
    }
    if (secretMappings.length > 0) this.place(holder, this.manifest('4-secrets', prune, { secretMappings }));
  }

  private manifest(suffix: string, prune: boolean, contents: object): ApiObjectProps {
    const { kind, namespace, clusters } = this.target;
    return {
      apiVersion: 'hive.openshift.io/v1',
      kind,
      metadata: {
        name: `${this.name}-${suffix}`,
        namespace,
        labels: { ...this.options.labels, [BUNDLE_LABEL]: this.name },
      },
      spec: { ...clusters, resourceApplyMode: prune ? 'Sync' : 'Upsert', ...contents },
    };
  }

  private place(holder: Construct, manifest: ApiObjectProps): void {
    const id = `${manifest.metadata?.name}`;
    if (this.target.namespace) new KubeObject(holder, id, manifest);
    else clusterObject(holder, id, manifest);
  }

  private judgeSize({ resources }: Part, manifest: ApiObjectProps): void {
    const size = appliedSize(manifest);
    const [{ object }] = resources;
    const [what, smaller] =
      resources.length > 1 ? [object.chart, 'split the chart'] : [object, 'make the object smaller'];
    const fault = `the set of ${what.node.path} takes ${size} bytes`;
    if (size > MAX_STORED_SIZE) {
      report(
        this.owner,
        error('sync-set-too-large', 'charts', `${fault}, and the hub stores at most ${MAX_STORED_SIZE}; ${smaller}`),
      );
    } else if (size > MAX_APPLIED_SIZE) {
      const message = `${fault}, too many for plain \`kubectl apply\`; apply it with --server-side, or ${smaller}`;
      report(this.owner, warning('sync-set-too-large', 'charts', message));
    }
  }
}

/** The contents of one set. Hive applies sets in the order of their names. */
export interface Part {
  readonly suffix: string;
  readonly resources: readonly Resource[];
  readonly prune: boolean;
  /** It holds an object that is too large for the annotation of Hive's `Apply`. */
  readonly oversized: boolean;
}

const isOversized = ({ manifest }: Resource): boolean => appliedSize(manifest) > MAX_APPLIED_SIZE;

/** Hive reads every string of a set as a template, or none. So these have a set of their own. */
const isTemplate = ({ manifest }: Resource): boolean =>
  HIVE_TEMPLATE_ANNOTATION in mapAt(manifest, 'metadata', 'annotations');

function part(suffix: string, resources: readonly Resource[], prune: boolean): Part {
  return { suffix, resources, prune, oversized: resources.some(isOversized) };
}

/** Fills parts in order. An object that is larger than `room` gets one to itself. */
function packed(stage: string, resources: readonly Resource[], room: number): Part[] {
  const groups: Resource[][] = [];
  let left = 0;
  for (const resource of resources) {
    const size = appliedSize(resource.manifest) + 1;
    if (size > left) {
      groups.push([]);
      left = room;
    }
    groups[groups.length - 1].push(resource);
    left -= size;
  }
  return groups.map((group, index) => part(`${stage}-${String(index).padStart(3, '0')}`, group, false));
}

/**
 * A set that prunes deletes what leaves it, even for another set. So an object's set must not depend on the others'
 * sizes: it is its chart's, or its own where it is immutable or oversized, as the bulky ones are.
 */
function pinned(resources: readonly Resource[]): Part[] {
  const groups = new Map<string, Resource[]>();
  for (const resource of resources) {
    const alone = resource.manifest.immutable === true || isOversized(resource);
    const hash = createHash('sha256').update(identityOf(resource)).digest('hex').slice(0, 12);
    const suffix = alone ? `2-object-${hash}` : `3-chart-${fitName(resource.object.chart.node.id)}`;
    const group = groups.get(suffix) ?? [];
    group.push(resource);
    groups.set(suffix, group);
  }
  return [...groups].sort(([a], [b]) => compareText(a, b)).map(([suffix, group]) => part(suffix, group, true));
}

/** CRDs, then Namespaces, then the rest. Deleting one of the first two deletes others' objects, so they never prune. */
export function partsOf(resources: readonly Resource[], room: number, prune: boolean): Part[] {
  const stage = ({ group, kind }: Resource): number =>
    ['apiextensions.k8s.io/CustomResourceDefinition', '/Namespace'].indexOf(`${group}/${kind}`);
  const [crds, namespaces, rest] = [0, 1, -1].map((wanted) =>
    resources.filter((resource) => stage(resource) === wanted && !isTemplate(resource)),
  );
  const templates = resources.filter(isTemplate);
  return [
    ...packed('0-crds', crds, room),
    ...packed('1-namespaces', namespaces, room),
    ...(templates.length > 0 ? [part('1-templates', templates, prune)] : []),
    ...(prune ? pinned(rest) : packed('2-objects', rest, room)),
  ];
}

import { ApiObject, type ApiObjectProps, Chart, JsonPatch, Lazy } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { FLUX_SUBSTITUTE, needsNoSubstitution } from '../formats/delivery-tools';
import { type JsonObject, mapAt } from '../formats/json';
import { lifecycleOf } from './lifecycle';
import { renderIfPlain } from './plain-rendering';

/** cdk8s writes these strings bare, and other YAML readers then take them for numbers or for special keys. */
const MISREAD_WHEN_BARE = /^(=|<<|[-+]?0(o|[OXB])[0-9a-fA-F_]+)$/;

/** A node that cdk8s's YAML writer puts in quotes. As JSON it is the string again. */
function quoted(value: string): object {
  const node = { [Symbol.for('yaml.node.type')]: Symbol.for('yaml.scalar'), type: 'QUOTE_DOUBLE', value };
  return { ...node, toJSON: () => value, toString: () => value };
}

/** Quotes the strings that need it, and collects those that Flux's substitution could concern. */
function visitStrings(parent: JsonObject, forFlux: string[]): void {
  for (const key in parent) {
    const value = parent[key];
    if (typeof value === 'object' && value !== null) visitStrings(value as JsonObject, forFlux);
    else if (typeof value !== 'string') continue;
    else if (MISREAD_WHEN_BARE.test(value)) parent[key] = quoted(value);
    else if (key === FLUX_SUBSTITUTE || value.includes('$') || value.includes('(?')) forFlux.push(value);
  }
}

/** A SyncSet that holds a protected object is protected too. The user's own annotation stays as it is. */
function protectFromFlux(json: JsonObject, texts: readonly string[]): void {
  if (!texts.includes('disabled') && !needsNoSubstitution(texts.join('\n'))) return;
  const [metadata, annotations] = [mapAt(json, 'metadata'), mapAt(json, 'metadata', 'annotations')];
  metadata.annotations = { ...annotations, [FLUX_SUBSTITUTE]: annotations[FLUX_SUBSTITUTE] ?? 'disabled' };
}

/** The ApiObject that we emit: patches reach its YAML unmapped, and its strings stay strings. */
export class KubeObject extends ApiObject {
  public patched = false;
  /** Completes what a patch has added. */
  public afterPatches?: (json: JsonObject) => void;

  constructor(
    scope: Construct,
    id: string,
    private readonly given: ApiObjectProps,
  ) {
    super(scope, id, given);
  }

  /** `instanceof` cannot tell ours from others': cdk8s makes it true of every ApiObject. */
  public get madeByCdk8sPrometheus(): true {
    return true;
  }

  public override addJsonPatch(...operations: JsonPatch[]): void {
    this.patched = true;
    super.addJsonPatch(...operations);
  }

  public override toJson(): JsonObject {
    const json: JsonObject = (!this.patched && renderIfPlain(this, this.given)) || super.toJson();
    if (this.patched) this.afterPatches?.(json);
    const forFlux: string[] = [];
    visitStrings(json, forFlux);
    if (forFlux.length > 0) protectFromFlux(json, forFlux);
    return json;
  }
}

export function isOurs(object: ApiObject): object is KubeObject {
  return 'madeByCdk8sPrometheus' in object;
}

/** The output of a synth is the very rendering that its checks saw. */
export class RenderedOnce extends KubeObject {
  public override toJson(): JsonObject {
    const { current, renderings } = lifecycleOf(this);
    const json = (!current && renderings?.get(this)) || super.toJson();
    if (current) renderings?.set(this, json);
    else renderings?.delete(this);
    return json;
  }
}

export function objectsIn(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter((child): child is ApiObject => ApiObject.isApiObject(child));
}

/** An object of a cluster-scoped kind, without the namespace that a chart stamps on everything. */
export function clusterObject(scope: Construct, id: string, props: ApiObjectProps): ApiObject {
  const object = new KubeObject(scope, id, props);
  if (Chart.of(scope).namespace !== undefined) object.addJsonPatch(JsonPatch.remove('/metadata/namespace'));
  return object;
}

/** A value that is worked out at synth, so that later additions count. It must not create constructs. */
export function lazy<T>(produce: () => T): T {
  return Lazy.any({ produce });
}

/** `undefined` for an empty list, so that the field is left out. */
export function nonEmpty<T>(items: readonly T[] | undefined): T[] | undefined {
  return items?.length ? [...items] : undefined;
}

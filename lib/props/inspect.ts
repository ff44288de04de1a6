// Does what the type checker would. Many cdk8s apps run through `tsx`, or are JavaScript, and have none.
import { Duration, Lazy } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { error, type Problem } from '../diagnostics/diagnostic';
import { parseDuration } from '../formats/duration';
import { childPath, isJsonObject, type JsonObject, mapAt, showValue } from '../formats/json';
import type { Mapping } from './mapping';
import { type FactoryOptions, type Shape, structOf } from './shapes';
import { kubernetesStructFault, unknownProp } from './unknown-prop';

/** A SecretKey or a ConfigMapKey. */
export interface KeySource {
  readonly _kind: 'Secret' | 'ConfigMap';
  readonly _source?: IConstruct;
  readonly name: string;
  readonly key: string;
}

export interface InspectionOptions {
  /** Whether the outermost struct may have other props, as that of a subclass does. */
  readonly extensible?: boolean;
  /** For a construct that passes its structs on to others, which then report their unknown props. */
  readonly delegates?: boolean;
  /**
   * For props that become a manifest at synth, where the schema judges their text and numbers. A `Lazy` may stand
   * anywhere in them, and is skipped until then.
   */
  readonly deferred?: 'skip-lazy' | 'resolve-lazy';
}

/** Classes that are often given as something else, each with a member that tells it, and what to give. */
const CLASSES: Readonly<Record<string, readonly [member: string, remedy: string]>> = {
  Duration: ['toMilliseconds', 'a Duration, such as Duration.seconds(30)'],
  Size: ['toMebibytes', 'a Size, such as Size.gibibytes(10)'],
  IScraper: ['node', 'a server or an agent, or use Prometheus.fromAttributes'],
  IConstruct: ['node', 'a construct'],
  Rule: ['_fields', 'Rule.alert(...) or Rule.record(...), or use rawGroups'],
};

/** Walks a value by its shape. It changes nothing, and copies only what it has to correct. */
export class Inspection {
  public readonly problems: Problem[] = [];
  /** Each key of a Secret or ConfigMap, with the path of the prop that holds it. */
  public readonly keys: (readonly [path: string, key: KeySource])[] = [];
  /** Joined into a path only for a problem, which most values lack. */
  private readonly trail: (string | number)[] = [];
  private readonly ancestors: unknown[] = [];

  constructor(
    private readonly options: InspectionOptions = {},
    private readonly root = '',
  ) {}

  /** The value to go on with: text for a Duration is parsed, a Lazy is resolved, and what is wrong is left out. */
  public visit(shape: Shape, value: unknown, map?: Mapping): unknown {
    const { deferred } = this.options;
    if (value instanceof Lazy) {
      if (deferred === 'skip-lazy') return value;
      if (!deferred) return this.refuse('got a Lazy, but this is read when the construct is created; give the value');
      const produced: unknown = value.produce();
      return produced == null ? undefined : this.visit(shape, produced, map);
    }
    if (typeof shape === 'object' && 'instance' in shape) return this.instance(shape.instance, value);
    const isScalar = typeof shape === 'string' || 'oneOf' in shape;
    const wanted =
      deferred && (isScalar || typeof mapAt(value).resolve === 'function') ? undefined : remedy(shape, value);
    if (wanted) return this.refuse(`got ${show(value)}; give ${wanted}`);
    if (typeof value !== 'object' || value === null || (isScalar && !Array.isArray(value) && !isPlain(value)))
      return value;
    if (this.ancestors.includes(value)) return this.refuse('it contains itself; remove the cycle');
    this.ancestors.push(value);
    const corrected = this.contents(isScalar ? { map: 'any' } : shape, value as JsonObject, map);
    this.ancestors.pop();
    return corrected;
  }

  private contents(shape: Exclude<Shape, string>, value: JsonObject, map: Mapping | undefined): unknown {
    if (Array.isArray(value)) {
      const items = value.map((item, index) => this.child(index, 'list' in shape ? shape.list : 'any', item, map));
      return items.every((item, index) => item === value[index]) ? value : items.filter((item) => item !== undefined);
    }
    if ('struct' in shape) return this.struct(shape.struct, value, map);
    if ('map' in shape) return this.entries(value, (key, item) => this.entry(key, shape.map, item));
    return 'fields' in shape ? this.foreignStruct(shape.fields, value) : value;
  }

  private entries(value: JsonObject, visit: (key: string, item: unknown) => unknown): JsonObject {
    let corrected = value;
    for (const key of Object.keys(value)) {
      const item = value[key];
      const result = visit(key, item);
      if (!Object.is(result, item)) corrected = { ...corrected, [key]: result };
    }
    return corrected;
  }

  private entry(key: string, shape: Shape, item: unknown): unknown {
    if (item != null || shape === 'any' || !this.options.deferred) return this.child(key, shape, item);
    // cdk8s drops it, and a selector then matches more than was meant.
    const message = `the value is ${item}, so it would be silently dropped; give a string, or leave "${key}" out`;
    const severity = /labels$/i.test(`${this.trail.at(-1)}`) ? 'error' : 'warning';
    this.problems.push({ severity, code: 'undefined-label', path: this.path(key), message });
    return item;
  }

  private struct(name: string, given: JsonObject, map: Mapping | undefined): JsonObject {
    const { fields, required } = structOf(name);
    const { extensible, delegates, deferred } = this.options;
    const isOutermost = this.ancestors.length === 1;
    const corrected = this.entries(given, (key, value) => {
      if (value == null) return value;
      const shape = fields.get(key);
      if (shape) return this.child(key, shape, value, map?.rows.find((row) => row[0] === key)?.[1].nested);
      const { severity, message } = unknownProp(name, key, given, map);
      const isSpared = severity === 'warning' && (isOutermost ? extensible : delegates);
      if (!isSpared) this.problems.push({ severity, code: 'unknown-field', path: this.path(key), message });
      return value;
    });
    const missing = deferred ? undefined : required.find((key) => given[key] == null);
    if (missing) this.problems.push(error('missing-field', this.path(missing), 'it is missing; this prop is required'));
    return corrected;
  }

  private foreignStruct(name: string, given: JsonObject): unknown {
    if (!this.options.deferred) {
      const fault = kubernetesStructFault(name, given);
      if (fault) this.problems.push(error('unknown-field', this.path() + fault[0], fault[1]));
    } else if ('_toKube' in given) {
      // The `LabelSelector` class of cdk8s-plus has the name of the struct, and hides its labels.
      return this.refuse("this is not a plain selector; write { matchLabels: { app: 'web' } }");
    }
    if (!isPlain(given)) return given;
    const isLabels = (key: string): boolean => key === 'matchLabels' && this.options.deferred !== undefined;
    // cdk8s resolves a Lazy in what we pass on as it is.
    return this.entries(given, (key, item) =>
      isLabels(key) && item ? this.child(key, { map: 'string' }, item) : item,
    );
  }

  private instance(type: string, value: unknown): unknown {
    if (type === 'Duration' && !isJsonObject(value)) {
      if (this.options.deferred) return value;
      const millis = typeof value === 'string' ? parseDuration(value) : undefined;
      if (millis !== undefined) return Duration.millis(millis);
    }
    const [member, wanted = `an instance of ${type}, from one of its static methods`] = CLASSES[type] ?? [];
    const isUnit = (object: object): boolean => 'toMilliseconds' in object || 'toMebibytes' in object;
    if (!isJsonObject(value) || (member ? !(member in value) : isPlain(value) || isUnit(value))) {
      // Text where a reference belongs is likely the password itself, which must not reach a build's log.
      const isSecret = typeof value === 'string' && type === 'SecretKey';
      return this.refuse(
        isSecret ? 'got a string; give SecretKey.named(name, key)' : `got ${show(value)}; give ${wanted}`,
      );
    }
    const { _keys: keys, _options: options } = value as { _keys?: KeySource[]; _options?: FactoryOptions };
    for (const key of keys ?? []) this.keys.push([this.path(), key]);
    if (options) this.visit({ struct: options.struct }, options.value, options.mapping);
    return value;
  }

  private child(key: string | number, shape: Shape, value: unknown, map?: Mapping): unknown {
    this.trail.push(key);
    const corrected = this.visit(shape, value, map);
    this.trail.pop();
    return corrected;
  }

  private path(...more: string[]): string {
    return [...this.trail, ...more].reduce<string>(childPath, this.root);
  }

  private refuse(message: string): undefined {
    this.problems.push(error('wrong-type', this.path() || 'props', message));
    return undefined;
  }
}

function isPlain(value: unknown): boolean {
  return isJsonObject(value) && (value.constructor?.name ?? 'Object') === 'Object';
}

function show(value: unknown): string {
  return isJsonObject(value) && !isPlain(value) ? `a ${value.constructor.name}` : showValue(value);
}

/** What to give in its place, where the value itself does not fit. */
function remedy(shape: Shape, value: unknown): string | undefined {
  if (shape === 'any') return undefined;
  if (typeof shape === 'string') return typeof value === shape ? undefined : `a ${shape}`;
  if ('oneOf' in shape) return shape.oneOf.includes(value as string) ? undefined : `one of ${shape.oneOf.join(', ')}`;
  if ('list' in shape) return Array.isArray(value) ? undefined : 'a list';
  return isJsonObject(value) ? undefined : 'an object';
}

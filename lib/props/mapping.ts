// From props to the operator's fields, and back for messages.
import type { Duration, Size } from 'cdk8s';
import { nonEmpty } from '../cdk8s/objects';
import { error, type Problem } from '../diagnostics/diagnostic';
import { asMaps, childPath, isJsonObject, type JsonObject, mapAt, ownValue } from '../formats/json';
import type { SchemaNode } from '../schema/node';
import { prometheusDuration, prometheusSize } from './units';

/** What becomes of one prop. A plain string is its `field`. */
export interface Row {
  /** Where its value goes, such as `tsdb.outOfOrderTimeWindow`. With `''`, its fields go beside the others. */
  readonly field?: string;
  /** The fields that the construct works out from it. */
  readonly derives?: readonly string[];
  /** Of its struct, or of each item. */
  readonly nested?: Mapping;
}

/** For a prop that is about the construct or its pods, and no field of the spec. */
export const NO_FIELD: Row = {};

export interface Mapping {
  readonly rows: readonly (readonly [prop: string, row: Row])[];
  /** With it, one of the operator's fields in place of a prop is an error. */
  readonly schema?: SchemaNode;
  /** Fields that the construct decides by itself. */
  readonly reserved?: readonly string[];
}

/** One row for each prop, which the type checker keeps complete. `additionalSettings` needs none. */
export type Rows<Props, R = Row> = { readonly [P in Exclude<keyof Props, 'additionalSettings'>]-?: string | R };

export function mapping<Props>(rows: Rows<Props>, schema?: SchemaNode, reserved?: readonly string[]): Mapping {
  const entries = Object.entries<string | Row>(rows);
  return {
    rows: entries.map(([prop, row]) => [prop, typeof row === 'string' ? { field: row } : row]),
    schema,
    reserved,
  };
}

export const AUTH_ROW: Row = {
  field: '',
  derives: ['basicAuth', 'authorization', 'oauth2', 'bearerToken', 'bearerTokenFile', 'bearerTokenSecret'],
};

/** Where in the props a struct is, and the list that takes its problems. */
export interface PropPlace {
  readonly path: string;
  readonly problems: Problem[];
}

export function below({ path, problems }: PropPlace, ...keys: (string | number)[]): PropPlace {
  return { path: keys.reduce<string>(childPath, path), problems };
}

/** The fields of the rows, then those that the construct has `derived`, then `additionalSettings`. */
export function toFields({ rows }: Mapping, props: object, at: PropPlace, derived: JsonObject = {}): JsonObject {
  const given = props as JsonObject;
  const fields: JsonObject = {};
  for (const [prop, { field, nested }] of rows.filter((row) => given[row[0]] != null)) {
    const value = field === undefined ? undefined : toWire(given[prop], nested, at, prop);
    if (value === undefined) continue;
    Object.assign(fields, field ? field.split('.').reduceRight((inner, key) => ({ [key]: inner }), value) : value);
  }
  // cdk8s would drop what is undefined too, but only after trying to resolve each.
  for (const key in derived) if (derived[key] !== undefined) fields[key] = derived[key];
  return given.additionalSettings ? merge(fields, given.additionalSettings, below(at, 'additionalSettings')) : fields;
}

function toWire(value: unknown, nested: Mapping | undefined, at: PropPlace, ...keys: (string | number)[]): unknown {
  if (Array.isArray(value)) return nonEmpty(value)?.map((item, index) => toWire(item, nested, at, ...keys, index));
  if (!isJsonObject(value)) return value;
  if (nested) return toFields(nested, value, below(at, ...keys));
  if (typeof value._toWire === 'function') return value._toWire();
  if (typeof value.toMilliseconds === 'function') return prometheusDuration(value as unknown as Duration);
  return typeof value.toMebibytes === 'function' ? prometheusSize(value as unknown as Size) : value;
}

/** Additional settings may add to a map that props have begun, but replace nothing. */
function merge(ours: JsonObject, additional: object, at: PropPlace): JsonObject {
  const merged = { ...ours };
  for (const [key, value] of Object.entries(additional)) {
    const own = ownValue(ours, key);
    if (own === undefined) merged[key] = value;
    else if (isJsonObject(own) && isJsonObject(value)) merged[key] = merge(own, value, below(at, key));
    else if (value !== undefined) at.problems.push(clash(childPath(at.path, key)));
  }
  return merged;
}

export function clash(path: string): Problem {
  return error('conflicting-fields', path, 'a prop sets this field; use the prop alone');
}

/** The rows that lead to this path, each with what remains of it. The most exact one is first. */
function rowsFor({ rows }: Mapping, path: string): { prop: string; row: Row; rest: string }[] {
  const leadsThere = (field = ''): boolean =>
    field !== '' && path.startsWith(field) && /^($|[.[])/.test(path.slice(field.length));
  return rows
    .flatMap(([prop, row]) =>
      [row.field, ...(row.derives ?? [])]
        .filter(leadsThere)
        .map((field = '') => ({ prop, row, rest: path.slice(field.length) })),
    )
    .sort((a, b) => a.rest.length - b.rest.length);
}

/** The prop that sets one of the operator's fields, or something within it. */
export function propFor(map: Mapping, field: string): string | undefined {
  return rowsFor(map, field)[0]?.prop;
}

/** The path in these props that a path of their fields comes from. */
export function propPath(map: Mapping, props: unknown, path: string): string {
  // A static factory's result stands for its options.
  const given = mapAt(mapAt(props, '_options').value ?? props);
  const candidates = rowsFor(map, path);
  const isAdditional = Object.hasOwn(mapAt(given.additionalSettings), /^[^.[]*/.exec(path)?.[0] ?? '');
  const found = candidates.find(({ prop }) => given[prop] != null) ?? (isAdditional ? undefined : candidates[0]);
  if (!found) return isAdditional ? `additionalSettings.${path}` : path;
  const { prop, row, rest } = found;
  const [, index, inner] = /^\[(\d+)\]\.(.+)$/.exec(rest) ?? [];
  if (row.nested && inner)
    return `${prop}[${index}].${propPath(row.nested, asMaps(given[prop])[Number(index)], inner)}`;
  return row.field !== undefined || rest.startsWith('[') ? prop + rest : prop;
}

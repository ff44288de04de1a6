// cdk8s offers each value of an object to each resolver, and then copies it again to sort its keys. Nearly all of
// our objects are plain data, for which one copy gives the same result sooner.
import {
  type ApiObject,
  type ApiObjectProps,
  App,
  ImplicitTokenResolver,
  Lazy,
  LazyResolver,
  NumberStringUnionResolver,
} from 'cdk8s';
import type { JsonObject } from '../formats/json';

const DEFAULT_RESOLVERS: readonly unknown[] = [LazyResolver, ImplicitTokenResolver, NumberStringUnionResolver];

/** What `toJson` would give before any patch. Nothing where only cdk8s can tell, or where it has an error to report. */
export function renderIfPlain(object: ApiObject, props: ApiObjectProps): JsonObject | undefined {
  try {
    const hasOwnResolver = App.of(object).resolvers.some(({ constructor }) => !DEFAULT_RESOLVERS.includes(constructor));
    if (hasOwnResolver || process.env.CDK8S_DISABLE_SORT) return undefined;
    const metadata: unknown = object.metadata.toJson();
    const body = sortedCopy({ ...props, metadata: undefined }) as JsonObject;
    return { apiVersion: body.apiVersion, kind: body.kind, metadata, ...body };
  } catch {
    return undefined;
  }
}

function sortedCopy(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  if (Array.isArray(value)) return value.map(sortedCopy);
  if (value instanceof Lazy) return sortedCopy(value.produce());
  const fields = value as JsonObject;
  if (fields.constructor !== Object || typeof fields.resolve === 'function') throw new TypeError('not plain data');
  const copy: JsonObject = {};
  Object.keys(fields)
    .sort()
    .forEach((key) => {
      const field = sortedCopy(fields[key]);
      if (field !== undefined) copy[key] = field;
    });
  return copy;
}

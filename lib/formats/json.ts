export type JsonObject = Record<string, unknown>;
export type Labels = Readonly<Record<string, string>>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A key's value, where the key is a user's and may be `constructor` or `__proto__`. */
export function ownValue<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Above the longest key of a label. A path repeats the key for each item under it. */
const LONGEST_PATH_KEY = 320;

/** `spec.labels.team`, or `spec.labels["app.kubernetes.io/name"]` where a dot would mislead. */
export function childPath(path: string, key: string | number): string {
  if (typeof key === 'number') return `${path}[${key}]`;
  if (key.length > LONGEST_PATH_KEY) return `${path}[${showValue(key)}]`;
  if (!/^[\w-]+$/.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path ? `${path}.${key}` : key;
}

const LONGEST_QUOTE = 80;
const INVISIBLE = /(?! )[\p{Z}\p{Cf}]/gu;

/** A value as a message shows it: on one line, short, and with nothing invisible. */
export function showValue(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isJsonObject(value)) return 'a map';
  if (typeof value !== 'string') return String(value);
  const quoted = JSON.stringify(value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}...` : value);
  return quoted.replace(INVISIBLE, (character) => `\\u${character.codePointAt(0)!.toString(16).padStart(4, '0')}`);
}

// These read values that may be malformed, and go on with whatever is sound.
const NOTHING: JsonObject = Object.freeze({});

/** The map at this path, else an empty one. */
export function mapAt(value: unknown, ...path: string[]): JsonObject {
  let found = value;
  for (let i = 0; i < path.length; i++) found = isJsonObject(found) ? found[path[i]] : undefined;
  return isJsonObject(found) ? found : NOTHING;
}

/** The items of a list, with an empty map for each that is no map, so that positions hold. */
export function asMaps(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.map((item) => mapAt(item)) : [];
}

export function asTexts(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

/** Kubernetes takes an empty string for an absent one. */
export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** NaN where it is no number. */
export function asNumeric(value: unknown): number {
  return typeof value === 'number' ? value : NaN;
}

export function labelsAt(value: unknown, ...path: string[]): Labels {
  const labels = mapAt(value, ...path);
  if (Object.values(labels).every((label) => typeof label === 'string')) return labels as Labels;
  return Object.fromEntries(Object.entries(labels).filter(([, label]) => typeof label === 'string')) as Labels;
}

export function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** The items of a `List` or the like, else the object itself. */
export function unlisted(manifest: unknown): unknown[] {
  const { kind, items } = mapAt(manifest);
  return asText(kind)?.endsWith('List') && Array.isArray(items) ? items : [manifest];
}

/** A string, number or switch as text, and empty text for anything else. `String` throws on some maps. */
export function scalarText(value: unknown): string {
  return typeof value === 'object' || value === undefined ? '' : `${value}`;
}

import { addProblem, hasError, type Problem, type Severity } from '../diagnostics/diagnostic';
import { childPath, isJsonObject, type JsonObject, ownValue } from '../formats/json';
import { HINTS, type Schema } from './builders';
import { type Complaint, invalidValue, missingField, unknownField, wrongType } from './explain';
import type { SchemaNode } from './node';

export interface Cleaned<T> {
  /** A copy without nulls and unknown fields. Absent where there is an error. */
  readonly value?: T;
  readonly problems: Problem[];
}

/** Judges any value by a schema. It descends only as far as the schema does, so no input can exhaust the stack. */
export function clean<T>(schema: Schema<T>, input: unknown, path = ''): Cleaned<T> {
  const walk = new Walk(path);
  const value = walk.visit(schema, input) as T;
  return hasError(walk.problems) ? { problems: walk.problems } : { value, problems: walk.problems };
}

class Walk {
  public readonly problems: Problem[] = [];
  /** Joined into a path only for a problem, which most values lack. */
  private readonly trail: (string | number)[] = [];

  public constructor(private readonly root: string) {}

  public visit(schema: SchemaNode, value: unknown): unknown {
    if (schema['x-kubernetes-preserve-unknown-fields']) return value;
    if (!hasType(schema, value)) return this.report('error', () => wrongType(schema, value));
    if (Array.isArray(value)) return [...value].map((item, index) => this.child(schema.items!, item, index));
    if (isJsonObject(value)) return schema.properties ? this.fields(schema, value) : this.entries(schema, value);
    if (typeof value === 'string' && !acceptsText(schema, value))
      this.report('error', () => invalidValue(schema, value));
    if (typeof value === 'number' && !acceptsNumber(schema, value))
      this.report('error', () => invalidValue(schema, value));
    return value;
  }

  private get inSelector(): boolean {
    return this.trail.some((step) => typeof step === 'string' && /[sS]elector$/.test(step));
  }

  private child(schema: SchemaNode, value: unknown, key: string | number): unknown {
    this.trail.push(key);
    const cleaned = this.visit(schema, value);
    this.trail.pop();
    return cleaned;
  }

  private fields(schema: SchemaNode, value: JsonObject): JsonObject {
    const cleaned: JsonObject = {};
    for (const name of Object.keys(value)) {
      if (value[name] == null) continue;
      const field = ownValue(schema.properties, name);
      if (field) cleaned[name] = this.child(field, value[name], name);
      else if (!schema[HINTS]?.skipped?.includes(name))
        this.report('warning', () => unknownField(schema, name, this.inSelector), name);
    }
    for (const name of schema.required ?? []) {
      if (!Object.hasOwn(cleaned, name)) this.report('error', () => missingField(schema.properties![name], name), name);
    }
    return cleaned;
  }

  private entries(schema: SchemaNode, value: JsonObject): JsonObject {
    // Unlike assignment, fromEntries keeps a key named __proto__ as data.
    return Object.fromEntries(
      Object.entries(value)
        .filter(([, entry]) => entry != null)
        .map(([key, entry]) => [key, this.child(schema.additionalProperties!, entry, key)]),
    );
  }

  private report(severity: Severity, complain: () => Complaint, ...keys: string[]): void {
    addProblem(this.problems, severity, () => ({
      ...complain(),
      path: [...this.trail, ...keys].reduce<string>(childPath, this.root),
    }));
  }
}

function hasType({ type }: SchemaNode, value: unknown): boolean {
  if (type === 'object') return isJsonObject(value);
  if (type === 'array') return Array.isArray(value);
  if (type === 'integer') return Number.isInteger(value);
  if (type === undefined) return typeof value === 'string' || Number.isInteger(value);
  return typeof value === type;
}

const compiledPatterns = new Map<string, RegExp>();

function acceptsText(schema: SchemaNode, value: string): boolean {
  const { pattern, [HINTS]: hints } = schema;
  if (hints?.accepts) return hints.accepts(value);
  if (schema.enum) return schema.enum.includes(value);
  if (pattern === undefined) return true;
  if (!compiledPatterns.has(pattern)) compiledPatterns.set(pattern, new RegExp(pattern));
  return compiledPatterns.get(pattern)!.test(value);
}

const INT64_BOUND = 2 ** 63;

function acceptsNumber({ minimum = -INT64_BOUND, maximum = INT64_BOUND }: SchemaNode, value: number): boolean {
  return value >= minimum && value <= maximum && value < INT64_BOUND;
}

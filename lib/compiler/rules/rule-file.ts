/** A rule file in Prometheus's own format. */

export type TextMap = Record<string, string>;

export interface RuleFileGroup {
  readonly name: string;
  readonly interval?: string;
  readonly query_offset?: string;
  readonly limit?: number;
  readonly labels?: TextMap;
  readonly rules: RuleFileRule[];
}

export interface RuleFileRule {
  readonly alert?: string;
  readonly record?: string;
  readonly expr: string;
  readonly for?: string;
  readonly keep_firing_for?: string;
  readonly labels?: TextMap;
  readonly annotations?: TextMap;
}

/** Prometheus refuses an empty duration, where the API reads it as unset. */
export function withoutUnset<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== '')) as T;
}

/** An error means that the object cannot work. A doubt is a warning. */
export type Severity = 'error' | 'warning';

/** The identity of a Kubernetes object. A cluster-scoped one has the namespace `''`. */
export interface ObjectId {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** What is wrong with one field. */
export interface Problem {
  readonly severity: Severity;
  /** Stable, in kebab case, and listed in docs/checks.md. */
  readonly code: string;
  /** The field, such as `spec.endpoints[0].port`; `''` for the object as a whole. */
  readonly path: string;
  /** The bad value and the remedy. */
  readonly message: string;
}

/** What is wrong with one field of one object. */
export interface Diagnostic extends Problem, ObjectId {}

export function hasError(problems: readonly Problem[]): boolean {
  return problems.some((problem) => problem.severity === 'error');
}

export function objectKey({ kind, namespace, name }: ObjectId): string {
  return `${kind}/${namespace}/${name}`;
}

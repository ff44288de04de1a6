import type { IConstruct } from 'constructs';

/** A registered symbol, so that two installed copies of this library share the state. */
const STATE = Symbol.for('cdk8s-prometheus.state');

/**
 * One part of what this library remembers of an app. Whichever copy of the library asks first creates it, so a part
 * that changes its members needs a new name.
 */
export function appState<T>(construct: IConstruct, part: string, create: (root: IConstruct) => T): T {
  let root: IConstruct & { [STATE]?: Map<string, unknown> } = construct;
  // `node.root` would build a list of all the scopes.
  while (root.node.scope) root = root.node.scope;
  const parts = (root[STATE] ??= new Map());
  if (!parts.has(part)) parts.set(part, create(root));
  return parts.get(part) as T;
}

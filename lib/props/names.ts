import { createHash } from 'node:crypto';
import { Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { DNS_LABEL, isDnsLabel } from '../formats/names';
import { refuse } from '../findings/report';

export const MAX_LABEL_LENGTH = 63;

/** `MyApp` and `my app` both become `my-app`. */
export function toDnsName(text: string): string {
  if (/^[a-z0-9]+(-[a-z0-9]+)*$/.test(text)) return text;
  return text
    .replace(/([a-z0-9])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}

/** The `name` prop, else the construct's id. The path plays no part, so that moving a construct renames nothing. */
export function nameOf(construct: IConstruct, name: string | undefined, maxLength = MAX_LABEL_LENGTH): string {
  const chosen = name ?? toDnsName(construct.node.id);
  if (!DNS_LABEL.test(chosen)) {
    refuse(construct, 'name', `"${chosen}" is not a valid name; use lower-case letters, digits and inner dashes`);
  }
  if (chosen.length > maxLength) {
    refuse(construct, 'name', `"${chosen}" has ${chosen.length} characters; give a name of at most ${maxLength}`);
  }
  return chosen;
}

/** The `namespace` prop, else the chart's, else `default`. Bindings name it, so it cannot be left to kubectl. */
export function namespaceOf(construct: IConstruct, namespace: string | undefined): string {
  const chosen = namespace ?? Chart.of(construct).namespace ?? 'default';
  if (isDnsLabel(chosen)) return chosen;
  return refuse(construct, 'namespace', `"${chosen}" is not a valid name; use lower-case letters, digits and dashes`);
}

/** Makes a DNS label of a name that we derive. One that had to change ends in a hash, so stays distinct. */
export function fitName(name: string, maxLength = MAX_LABEL_LENGTH): string {
  if (name.length <= maxLength && DNS_LABEL.test(name)) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 8);
  const stem = toDnsName(name).slice(0, maxLength - hash.length - 1);
  return `${stem.replace(/-$/, '')}-${hash}`;
}

/** The name of an RBAC object outside its owner's namespace. Colons keep `a-b`/`c` apart from `a`/`b-c`. */
export function qualifiedName(namespace: string, name: string): string {
  return `cdk8s-prometheus:${namespace}:${name}`;
}

/** Unlike other names, a Service's cannot start with a digit. */
export function demandServiceName(construct: IConstruct, name: string): void {
  if (/^\d/.test(name))
    refuse(construct, 'name', `"${name}" is not a valid name for a Service; start it with a letter`);
}

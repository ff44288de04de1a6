/** Kubernetes' rules for names and labels. */

const DNS_PART = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
export const DNS_LABEL = new RegExp(`^${DNS_PART}$`);
const SUBDOMAIN = new RegExp(`^${DNS_PART}(\\.${DNS_PART})*$`);
const LABEL_PART = /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;

export function isDnsLabel(name: string): boolean {
  return name.length <= 63 && DNS_LABEL.test(name);
}

export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && SUBDOMAIN.test(name);
}

export function isLabelValue(value: string): boolean {
  return value === '' || (value.length <= 63 && LABEL_PART.test(value));
}

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  const name = key.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
/** Kubernetes puts each namespace's name in this label. */
export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';
/** The names of Prometheus's labels, unless it allows any text. */
export const LEGACY_LABEL_NAME = /^[a-zA-Z_]\w*$/;

import { allow, type PolicyRule } from './rbac';

/** What Prometheus reads to find the pods behind a Service. */
export enum DiscoveryRole {
  /** EndpointSlices. */
  ENDPOINT_SLICE = 'EndpointSlice',
  /** Endpoints, which Kubernetes has deprecated, and which hold 1,000 addresses at most. */
  ENDPOINTS = 'Endpoints',
}

/** How far a Prometheus's permissions reach. */
export enum PermissionScope {
  /** It may discover targets in every namespace. */
  CLUSTER = 'cluster',
  /** It has a Role in its own namespace and in each named one, and no cluster-scoped object. */
  NAMESPACES = 'namespaces',
  /** It sees monitors everywhere, but discovers targets only where a monitor's `scrapedBy` grants that. */
  TENANT_GRANTED = 'tenant-granted',
}

export const DISCOVER = ['list', 'watch'];

/** What Prometheus needs in a namespace to discover pods there, and Services' endpoints by each of `roles`. */
export function discoveryRules(roles: readonly DiscoveryRole[]): PolicyRule[] {
  const services = roles.length > 0 ? ['services'] : [];
  const endpoints = roles.includes(DiscoveryRole.ENDPOINTS) ? ['endpoints'] : [];
  const slices = roles.includes(DiscoveryRole.ENDPOINT_SLICE) ? ['endpointslices'] : [];
  return [
    allow(DISCOVER, '', ...endpoints, 'pods', ...services),
    ...slices.map((resource) => allow(DISCOVER, 'discovery.k8s.io', resource)),
  ];
}

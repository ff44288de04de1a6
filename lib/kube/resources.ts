export interface ObjectMeta {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller?: boolean }[];
}

/** Items of a list of built-in objects lack `apiVersion` and `kind`. */
export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: ObjectMeta;
}

export interface Resource {
  readonly apiVersion: string;
  readonly plural: string;
}

/** Without a namespace: a cluster-scoped resource, or every namespace. */
export interface Collection {
  readonly resource: Resource;
  readonly namespace?: string;
}

export interface Address extends Collection {
  readonly name: string;
  readonly subresource?: string;
}

export interface Query extends Collection {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

export const CONFIG_MAPS: Resource = { apiVersion: 'v1', plural: 'configmaps' };
export const ENDPOINTS: Resource = { apiVersion: 'v1', plural: 'endpoints' };
export const ENDPOINT_SLICES: Resource = { apiVersion: 'discovery.k8s.io/v1', plural: 'endpointslices' };
export const EVENTS: Resource = { apiVersion: 'v1', plural: 'events' };
export const LEASES: Resource = { apiVersion: 'coordination.k8s.io/v1', plural: 'leases' };
export const NAMESPACES: Resource = { apiVersion: 'v1', plural: 'namespaces' };
export const NODES: Resource = { apiVersion: 'v1', plural: 'nodes' };
export const PODS: Resource = { apiVersion: 'v1', plural: 'pods' };
export const SECRETS: Resource = { apiVersion: 'v1', plural: 'secrets' };
export const SERVICES: Resource = { apiVersion: 'v1', plural: 'services' };
export const SERVICE_ACCOUNTS: Resource = { apiVersion: 'v1', plural: 'serviceaccounts' };

export function pathOf({ resource, namespace, name, subresource }: Collection & Partial<Address>): string {
  const root = resource.apiVersion.includes('/') ? '/apis' : '/api';
  const segments = [...(namespace ? ['namespaces', namespace] : []), resource.plural, name, subresource];
  const tail = segments.flatMap((segment) => (segment === undefined ? [] : encodeURIComponent(segment)));
  return [root, resource.apiVersion, ...tail].join('/');
}

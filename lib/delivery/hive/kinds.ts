import type { Resource } from './resources';

/** API groups whose kinds we know, each with those of its kinds that are in no namespace. */
const CLUSTER_KINDS: Readonly<Record<string, readonly string[] | 'all'>> = {
  '': ['Namespace', 'Node', 'PersistentVolume'],
  'admissionregistration.k8s.io': 'all',
  'apiextensions.k8s.io': 'all',
  'apiregistration.k8s.io': 'all',
  apps: [],
  autoscaling: [],
  'autoscaling.k8s.io': [],
  batch: [],
  'certificates.k8s.io': ['CertificateSigningRequest', 'ClusterTrustBundle'],
  'coordination.k8s.io': [],
  'discovery.k8s.io': [],
  'flowcontrol.apiserver.k8s.io': 'all',
  'gateway.networking.k8s.io': ['GatewayClass'],
  'monitoring.coreos.com': [],
  'networking.k8s.io': ['IngressClass', 'IPAddress', 'ServiceCIDR'],
  'node.k8s.io': 'all',
  'operators.coreos.com': ['OLMConfig', 'Operator'],
  policy: ['PodSecurityPolicy'],
  'rbac.authorization.k8s.io': ['ClusterRole', 'ClusterRoleBinding'],
  'resource.k8s.io': ['DeviceClass', 'DeviceTaintRule', 'ResourceSlice'],
  'route.openshift.io': [],
  'scheduling.k8s.io': ['PriorityClass'],
  'security.openshift.io': ['SecurityContextConstraints', 'RangeAllocation'],
  'storage.k8s.io': ['CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment', 'VolumeAttributesClass'],
};

interface CrdSpec {
  readonly group?: string;
  readonly scope?: string;
  readonly names?: { readonly kind?: string };
}

/** Tells whether a kind's objects are in namespaces: by the CRDs that travel along, else by what is built in. */
export function namespacing(resources: readonly Resource[]): (resource: Resource) => boolean | undefined {
  const crds = resources
    .filter(({ kind }) => kind === 'CustomResourceDefinition')
    .map(({ manifest }) => (manifest.spec ?? {}) as CrdSpec);
  const defined = new Map(crds.map(({ group, names, scope }) => [`${names?.kind}.${group}`, scope === 'Namespaced']));
  return ({ group, kind }) => {
    const clusterKinds = Object.hasOwn(CLUSTER_KINDS, group) ? CLUSTER_KINDS[group] : undefined;
    return defined.get(`${kind}.${group}`) ?? (clusterKinds && clusterKinds !== 'all' && !clusterKinds.includes(kind));
  };
}

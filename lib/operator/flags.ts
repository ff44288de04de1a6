import { flags } from '../workloads/pod';
import type { Duties, Where } from './duties';

const MANAGED_BY = '`managedBy` on each instance, or instanceNamespaces';

/** The flags that follow from the app, each with what sets it. */
export const RESERVED_FLAGS: Readonly<Record<string, string>> = {
  namespaces: 'namespaces',
  'deny-namespaces': 'namespaces',
  'prometheus-instance-namespaces': MANAGED_BY,
  'alertmanager-instance-namespaces': MANAGED_BY,
  'alertmanager-config-namespaces': MANAGED_BY,
  'thanos-ruler-instance-namespaces': MANAGED_BY,
  'watch-referenced-objects-in-all-namespaces': 'watchSecrets',
  'prometheus-config-reloader': 'reloaderImage',
  'feature-gates': 'PrometheusNodeAgent; the other gates need permissions that are not granted',
  'kubelet-service': 'KubeletEndpoints',
  'kubelet-endpoints': "KubeletEndpoints's legacyEndpoints",
  'kubelet-endpointslice': 'KubeletEndpoints',
  'kubelet-node-address-priority': "KubeletEndpoints's addressType",
};

function list(where: Where | undefined): string | undefined {
  return where === 'all' || !where?.length ? undefined : where.join(',');
}

export function operatorFlags(duties: Duties, reloaderImage: string): string[] {
  const { scope, instances, kubelets } = duties;
  return flags({
    namespaces: list(scope.names),
    'deny-namespaces': list(scope.excluded),
    'prometheus-instance-namespaces': list(instances.Prometheus ?? instances.PrometheusAgent),
    'alertmanager-instance-namespaces': list(instances.Alertmanager),
    'alertmanager-config-namespaces': list(instances.Alertmanager),
    'thanos-ruler-instance-namespaces': list(instances.ThanosRuler),
    'watch-referenced-objects-in-all-namespaces': duties.watchesSecrets,
    'disable-unmanaged-prometheus-configuration': true,
    'prometheus-config-reloader': reloaderImage,
    'feature-gates': duties.daemonSets && 'PrometheusAgentDaemonSet=true',
    'kubelet-service': kubelets && `${kubelets.namespace}/${kubelets.name}`,
    'kubelet-endpoints': kubelets && String(kubelets.endpoints),
    'kubelet-endpointslice': kubelets && String(kubelets.slices),
    'kubelet-node-address-priority': kubelets?.addressPriority,
  });
}

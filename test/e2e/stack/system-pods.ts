import { apply, loadImage } from '../harness';
import { restrictedPod } from './support';

/** The scheduler's build names this loader although it links nothing, so its image lacks it. */
const LOADER = '/lib64/ld-linux-x86-64.so.2';

/**
 * The sealed cluster runs its programs outside pods. These are a real CoreDNS and a real scheduler, labelled as
 * kubeadm's are. Neither has a client, and the scheduler may do nothing but check its callers' tokens.
 */
export async function startSystemPods(name: string): Promise<object[]> {
  await loadImage('localhost/coredns:1', 'coredns', '/coredns');
  await loadImage('localhost/kube-scheduler:1', 'kube-scheduler', '/kube-scheduler');
  const namespace = 'kube-system';
  const objects = [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'system:auth-delegator' },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    },
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name, namespace },
      data: { Corefile: '.:1053 {\n prometheus :9153\n}\n' },
    },
    restrictedPod(
      { name: `${name}-coredns`, namespace, labels: { 'k8s-app': 'kube-dns' } },
      {
        name: 'coredns',
        image: 'localhost/coredns:1',
        args: ['-conf', '/etc/coredns/Corefile'],
        ports: [{ name: 'metrics', containerPort: 9153 }],
        volumeMounts: [{ name: 'config', mountPath: '/etc/coredns' }],
      },
      { serviceAccountName: name, volumes: [{ name: 'config', configMap: { name } }] },
    ),
    restrictedPod(
      { name: `${name}-scheduler`, namespace, labels: { component: 'kube-scheduler' } },
      {
        image: 'localhost/kube-scheduler:1',
        args: ['--leader-elect=false', '--authentication-skip-lookup'],
        volumeMounts: [{ name: 'loader', mountPath: LOADER, readOnly: true }],
      },
      { serviceAccountName: name, volumes: [{ name: 'loader', hostPath: { path: LOADER } }] },
    ),
  ];
  await apply(objects);
  return objects;
}

import { randomBytes } from 'node:crypto';
import { apply, kubectl, tryKubectl } from './kubectl';

const created = new Set<string>();

/** A name that no other run uses. */
export const uniqueName = (prefix: string) => `${prefix}-${randomBytes(3).toString('hex')}`;

/** Creates a namespace that enforces Pod Security `restricted`, unless the labels say otherwise. */
export async function createNamespace(prefix: string, labels: Record<string, string> = {}): Promise<string> {
  const name = adoptNamespace(uniqueName(prefix));
  const metadata = { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted', ...labels } };
  await apply([{ apiVersion: 'v1', kind: 'Namespace', metadata }]);
  return name;
}

/** Has `deleteNamespaces` delete a namespace that the manifests under test create. */
export function adoptNamespace(name: string): string {
  created.add(name);
  return name;
}

/** For `afterAll`. Also deletes cluster-scoped RBAC that is named after these namespaces. */
export async function deleteNamespaces(): Promise<void> {
  const names = [...created];
  created.clear();
  if (names.length === 0) return;
  await kubectl(['delete', 'namespace', '--ignore-not-found', '--wait=false', ...names]);
  // Prometheus has ten minutes of grace, which a finished test does not need.
  for (const name of names) {
    await tryKubectl([
      'delete',
      'statefulsets,deployments,daemonsets,pods',
      '--all',
      '-n',
      name,
      '--now',
      '--wait=false',
    ]);
  }
  const rbac = (await kubectl(['get', 'clusterroles,clusterrolebindings', '-o', 'name'])).split('\n');
  const ours = rbac.filter((object) => !object.includes('/system:') && names.some((name) => object.includes(name)));
  if (ours.length > 0) await kubectl(['delete', '--ignore-not-found', ...ours]);
}

import { namespacing } from './kinds';
import { identityOf, type Resource, withoutNamespace } from './resources';

const RBAC_KINDS = ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'];
/** OpenShift once served its own RBAC in the core group too. */
const OPENSHIFT_RBAC_GROUPS = ['authorization.openshift.io', ''];

export interface Review {
  readonly resources: Resource[];
  readonly errors: string[];
  readonly warnings: string[];
}

function openShiftRbacFault({ manifest, kind }: Resource): string {
  const fields = kind.endsWith('Binding') ? ', with `subjects` and a `roleRef` that has apiGroup, kind and name' : '';
  return `Hive refuses a ${kind} of ${manifest.apiVersion}; write it as a ${kind} of rbac.authorization.k8s.io/v1${fields}`;
}

/** Finds what Hive would refuse or misplace. An object that two charts emit alike travels once. */
export function review(given: readonly Resource[]): Review {
  const isNamespaced = namespacing(given);
  const [errors, warnings]: string[][] = [[], []];
  const seen = new Map<string, Resource>();
  for (const original of given) {
    const namespaced = isNamespaced(original);
    const resource = namespaced === false ? withoutNamespace(original) : original;
    const { object, manifest, group, kind, name, namespace } = resource;
    const at = (field: string, message: string): string => `${object.node.path}: ${field}: ${message}`;
    const placeIt = 'Hive has no default one; give the object or its chart a namespace';

    if (OPENSHIFT_RBAC_GROUPS.includes(group) && RBAC_KINDS.includes(kind)) {
      errors.push(at('apiVersion', openShiftRbacFault(resource)));
    } else if (!namespace && namespaced) {
      errors.push(at('metadata.namespace', `${kind} ${name} has no namespace, and ${placeIt}`));
    } else if (!namespace && namespaced === undefined && !kind.startsWith('Cluster')) {
      warnings.push(at('metadata.namespace', `${kind} ${name} has no namespace; if that kind needs one, ${placeIt}`));
    }

    const earlier = seen.get(identityOf(resource));
    if (!earlier) seen.set(identityOf(resource), resource);
    else if (JSON.stringify(earlier.manifest) !== JSON.stringify(manifest)) {
      errors.push(at('metadata.name', `${earlier.object.node.path} is another ${kind} ${name}; rename or remove one`));
    }
  }
  return { resources: [...seen.values()], errors, warnings };
}

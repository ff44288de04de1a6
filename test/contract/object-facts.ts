// What an upgrade cannot change in an object without an outage, a refused apply or lost data.

/** The maps of a value in key order, so that only a real change alters a line. */
const canonical = (value: unknown) =>
  JSON.stringify(value, (_, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );

/** The sidecar's code and settings come in parts that are named after their content. */
const withoutDigest = (name: string) => name.replace(/-(code|settings)-[0-9a-f]{8,}(-\d+)?$/, '-$1-DIGEST');

export function factsOf({ kind, metadata, spec = {}, roleRef }: any): string[] {
  const id = `${kind} ${metadata.namespace ? `${metadata.namespace}/` : ''}${withoutDigest(metadata.name)}`;
  const isMonitor = kind.endsWith('Monitor');
  const fields = {
    selector: isMonitor ? undefined : (spec.selector ?? spec.podSelector),
    headless: spec.clusterIP === 'None' || undefined,
    serviceName: spec.serviceName,
    podManagementPolicy: spec.podManagementPolicy,
    claimTemplates: spec.volumeClaimTemplates ?? spec.storage,
    claim: kind === 'PersistentVolumeClaim' ? spec : undefined,
    role: roleRef && `${roleRef.kind} ${roleRef.name}`,
  };
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return [
    id,
    ...[...present.map(([name, value]) => `${name} ${canonical(value)}`), ...dataPaths(spec)].map(
      (fact) => `${id}: ${fact}`,
    ),
  ];
}

/** Where in its claims each container keeps data. */
function dataPaths({ template, volumeClaimTemplates = [] }: any): string[] {
  const { containers = [], volumes = [] } = template?.spec ?? {};
  const claims = [
    ...volumeClaimTemplates.map(({ metadata }: any) => metadata.name),
    ...volumes.flatMap(({ name, persistentVolumeClaim }: any) => (persistentVolumeClaim ? name : [])),
  ];
  return containers.flatMap(({ name: container, volumeMounts = [] }: any) =>
    volumeMounts
      .filter(({ name }: any) => claims.includes(name))
      .map(({ name, subPath = '' }: any) => `${container} mounts ${name} at subPath "${subPath}"`),
  );
}

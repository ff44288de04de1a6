/** Replaces the registry of an image reference. A mirror may end in a path. */
export function mirrored(reference: string, registry: string | undefined): string {
  if (!registry) return reference;
  const [first, ...rest] = reference.split('/');
  const hasRegistry = rest.length > 0 && /[.:]|^localhost$/.test(first);
  const path = hasRegistry ? rest.join('/') : rest.length > 0 ? reference : `library/${reference}`;
  return `${registry.replace(/\/+$/, '')}/${path}`;
}

/** Adds the tag, unless the reference has a tag or a digest already. */
export function tagged(reference: string, tag: string): string {
  return /[:@][^/]*$/.test(reference) ? reference : `${reference}:${tag}`;
}

/** The version in an image's tag, such as 3.5.3 in `prometheus:v3.5.3-distroless`. */
export function versionInTag(reference: string | undefined): string | undefined {
  return /:v?(\d+\.\d+\.\d+)[^/]*$/.exec(reference ?? '')?.[1];
}

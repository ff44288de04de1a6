// What kubectl, Argo CD, Helm and Flux do to an object on its way to the cluster.
import type { Labels } from './json';

export const INSTANCE_LABEL = 'app.kubernetes.io/instance';
export const MANAGED_BY_LABEL = 'app.kubernetes.io/managed-by';

/** Labels of an object's own metadata that a tool overwrites, each with who does. Pod templates keep theirs. */
export const REWRITTEN_LABELS: Labels = {
  [INSTANCE_LABEL]: "Argo CD's label tracking sets it to the Application's name",
  [MANAGED_BY_LABEL]: 'Helm sets it to "Helm"',
};

export function withoutRewrittenLabels(labels: Labels): Labels {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !Object.hasOwn(REWRITTEN_LABELS, key)));
}

export const FLUX_SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';
/** Keeps the `postBuild` of a Flux Kustomization from replacing `${...}` and `$$` in this object. */
export const NO_SUBSTITUTION: Labels = { [FLUX_SUBSTITUTE]: 'disabled' };

/** The author has written `$${x}`, and counts on Flux to make it `${x}`. */
export function isEscapedForFlux(text: string): boolean {
  return text.includes('$${');
}

/** Whether Flux would damage this text, and none of it is meant for Flux. A group of a regex is no variable of Flux's. */
export function needsNoSubstitution(text: string): boolean {
  const isGroup = (name: string): boolean => /^\d/.test(name) || text.includes(`<${name}>`);
  const names = [...text.matchAll(/\$\{(\w*)/g)].map(([, name]) => name);
  return (names.length > 0 || text.includes('$$')) && names.every(isGroup) && !isEscapedForFlux(text);
}

/** All annotations of an object may take 256 KiB. The rest is left for those that tools add. */
export const MAX_APPLIED_SIZE = 256 * 1024 - 2048;

/** The bytes of the copy that a client-side apply keeps in an annotation. Go writes six for each of `<`, `>` and `&`. */
export function appliedSize(manifest: unknown): number {
  const json = JSON.stringify(manifest);
  return Buffer.byteLength(json) + 5 * (json.match(/[<>&\u2028\u2029]/g)?.length ?? 0);
}

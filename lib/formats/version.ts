import { remembered } from './remembered';

export const DEFAULT_PROMETHEUS_VERSION = '3.13.2';
export const OLDEST_PROMETHEUS_VERSION = '2.53.0';

export type Version = readonly [major: number, minor: number, patch: number];

/** Reads `3.5`, `v3.5.3` and `3.5.3-distroless`. A suffix does not count. */
export const parseVersion = remembered((text): Version | undefined => {
  const match = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:[-+][\w.+-]+)?$/.exec(text);
  return match ? [Number(match[1]), Number(match[2] ?? 0), Number(match[3] ?? 0)] : undefined;
});

/** False where either is not a version. */
export function versionAtLeast(version: string, minimum: string): boolean {
  const [have, need] = [parseVersion(version), parseVersion(minimum)];
  if (!have || !need) return false;
  return (have[0] - need[0] || have[1] - need[1] || have[2] - need[2]) >= 0;
}

/** Why this version of Prometheus cannot be used, with the remedy; undefined where it can. */
export function prometheusVersionFault(version: string): string | undefined {
  const shown = JSON.stringify(version);
  if (!parseVersion(version)) return `${shown} is not a version; give one such as ${DEFAULT_PROMETHEUS_VERSION}`;
  if (versionAtLeast(version, OLDEST_PROMETHEUS_VERSION)) return undefined;
  return `${shown} is too old; use ${OLDEST_PROMETHEUS_VERSION} or later`;
}

/** Whether it has all three numbers, and at most a suffix that an image's tag can hold. */
export function isFullVersion(text: string): boolean {
  return /^\d+\.\d+\.\d+(-[\w.-]*[a-zA-Z0-9])?$/.test(text);
}

/** Up to three numbers from the start of an image's tag, such as `prometheus:v3.5.3-distroless`. */
export function versionInTag(image: string): string | undefined {
  return /^[^@]*:v?(\d+(?:\.\d+){0,2})[^/]*$/.exec(image)?.[1];
}

/** The first version of Thanos that is built on each version of Prometheus. */
const PROMETHEUS_IN_THANOS = { '0.42.0': '3.9.1', '0.41.0': '3.8.0', '0.40.0': '3.5.0', '0.39.0': '3.3.1' };

/** The Prometheus whose rules and PromQL this Thanos understands. */
export function prometheusInThanos(version: string): string {
  return Object.entries(PROMETHEUS_IN_THANOS).find(([since]) => versionAtLeast(version, since))?.[1] ?? '3.1.0';
}

export const DEFAULT_THANOS_VERSION = '0.42.4';
export const OLDEST_THANOS_VERSION = '0.38.0';

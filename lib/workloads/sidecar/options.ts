import type { k8s } from 'cdk8s-plus-28';

/** How much the sidecar logs. */
export enum SidecarLogLevel {
  /** Each pass. */
  DEBUG = 'debug',
  /** Each change. */
  INFO = 'info',
  /** What was left out or is being tried again. */
  WARN = 'warn',
  /** What it cannot get past. */
  ERROR = 'error',
}

/** How the sidecar's containers run. */
export interface SidecarOptions {
  /**
   * An image with Node 20 or later as `node` on its path. The sidecar's code comes from ConfigMaps.
   * @default "docker.io/library/node:24-alpine"
   */
  readonly image?: string;
  /**
   * In place of `image`, for clusters that forbid code in ConfigMaps: an image that you have built from this
   * version's `bundles` folder.
   * @default - the code comes from ConfigMaps
   */
  readonly prebuiltImage?: string;
  /**
   * Requests and limits. They replace the default as a whole.
   * @default - requests of 10m CPU and 80Mi memory, and no limit
   */
  readonly resources?: k8s.ResourceRequirements;
  /**
   * The least severe lines to log.
   * @default SidecarLogLevel.INFO
   */
  readonly logLevel?: SidecarLogLevel;
}

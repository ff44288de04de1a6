import type { LabelSelector } from './selectors';
import type { Scraper } from './scraper';

/** What synth tells the sidecar. Each section that is present starts one controller. A stored format. */
export interface SidecarSettings {
  readonly config?: ConfigSettings;
  readonly kubelet?: KubeletSettings;
  readonly dashboards?: DashboardSettings;
}

export interface ConfigSettings {
  readonly scraper: Scraper;
  /** Monitors and rules as whole manifests. They are always selected and trusted, and need no CRD. */
  readonly embedded: readonly unknown[];
  /** The service account whose token Prometheus gets. */
  readonly scrapeAccount: string;
}

export interface KubeletSettings {
  /** The headless Service, in the sidecar's namespace, that owns the slices. Its Lease has the same name. */
  readonly service: string;
}

export interface DashboardSettings {
  /** The only namespaces to read. Absent for the whole cluster. */
  readonly scope?: readonly string[];
  readonly namespaceSelector: LabelSelector;
}

import type { CacheTiming } from '../../kube';

export interface Timing {
  readonly cache?: Partial<CacheTiming>;
  /** Long, since a reload waits for running rules and for remote-write queues. */
  readonly reloadDeadlineMs: number;
  /** Between looks at a Prometheus that is not ready. */
  readonly unreadyPollMs: number;
  /** Between looks at a Prometheus that has all that it should, and at the files of basic auth. */
  readonly idlePollMs: number;
  /** How long Prometheus may stay down before a configuration that it has never loaded is blamed. */
  readonly untriedGraceMs: number;
  /** The same for one that it has loaded before. It exceeds the kubelet's longest pause between restarts. */
  readonly provenGraceMs: number;
  /** The time between reloads under sustained change. */
  readonly reloadSpacingMs: number;
  /** Between checks that the scrape token is still valid. */
  readonly tokenCheckMs: number;
  readonly tokenRenewalMs: number;
}

export const TIMING: Timing = {
  reloadDeadlineMs: 30_000,
  unreadyPollMs: 250,
  idlePollMs: 2000,
  untriedGraceMs: 15_000,
  provenGraceMs: 360_000,
  reloadSpacingMs: 1000,
  tokenCheckMs: 30_000,
  tokenRenewalMs: 3_600_000,
};

import type { CacheTiming } from '../../kube';

export const TIMING = {
  /** The CPU time of one object's compilation. The limits keep it far below this, so only a bug gets here. */
  compileMs: 5000,
  /** How long one pass compiles the objects of one namespace, and of all, before it lets other work go first. */
  namespaceSliceMs: 100,
  passSliceMs: 1000,
  /** A reload is slow where it takes this much longer than expected. */
  slowReloadMs: 10_000,
  /** What is expected for each MiB of cost that Prometheus has not been timed with. It is generous, for slow nodes. */
  reloadMsPerMib: 1000,
  /** A change is overdue where it has waited this much longer than a reload should take. */
  overdueMs: 60_000,
  /** How long a source may fail before that is a fault. */
  sourceGraceMs: 30_000,
  /** Between looks at a Prometheus that is not ready. */
  unreadyPollMs: 250,
  /** Between looks at a Prometheus that has all that it should. A change does not wait for the next. */
  settledPollMs: 10_000,
  /** Between looks at any other that is ready, and at mounted files. */
  idlePollMs: 2000,
  /** How long Prometheus may stay down before a configuration that it has never loaded is blamed. */
  untriedGraceMs: 15_000,
  /** The same for one that it has loaded before. It exceeds the kubelet's longest pause between restarts. */
  provenGraceMs: 360_000,
  /** The time between reloads under sustained change. */
  reloadSpacingMs: 1000,
  /** How long a view's pods and Services are sent ahead of its slices. */
  viewLeadMs: 50,
  /** How much later those slices are sent again, and the pods and Services that nothing refers to are removed. */
  viewRepeatMs: 2000,
  /** Between looks at the views whose jobs also ask the API server. */
  handoverLookMs: 2000,
  /** Between checks that the scrape token is still valid. */
  tokenCheckMs: 30_000,
  tokenRenewalMs: 3_600_000,
};

export type Timing = Readonly<typeof TIMING & { cache?: Partial<CacheTiming> }>;

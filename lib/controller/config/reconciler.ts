import { pause } from '../../kube';
import { DEFAULT_LIMITS } from '../../sidecar-contract/limits';
import { STATUS_PATH } from '../../sidecar-contract/status';
import type { RunningController, Runtime } from '../runtime';
import type { Reply } from '../runtime/http-server';
import { ReconcileLoop } from '../runtime/reconcile-loop';
import { CompileCache } from './compile-cache';
import { type Environment, environmentOf } from './environment';
import { GeneratedFiles } from './generated';
import { type Health, healthOf, type Observations } from './health';
import { type ConfigPlan, Planner } from './planner';
import { LocalServer } from './local-server';
import type { JobRouter, Program } from './program';
import { Publisher } from './publisher';
import { Reporter } from './reporter';
import { sourceOpener } from './source';
import type { Timing } from './timing';
import { WebConfig } from './web-config';

/** This many changes in a row reach Prometheus at once. More are gathered, since each reload costs it a full parse. */
const RELOAD_BURST = 10;

/** The running controller. Planning never waits for Prometheus, and publishing always takes the latest plan. */
export class ConfigReconciler<Settings> implements RunningController<Settings> {
  private readonly environment: Environment;
  private readonly stopping = new AbortController();
  private readonly planner: Planner;
  private readonly publisher: Publisher;
  private readonly reporter: Reporter;
  private readonly router?: JobRouter;
  private readonly planning: ReconcileLoop;
  private readonly publishing: ReconcileLoop;
  private readonly removers: (() => void)[];
  private compilation?: CompileCache;
  private compiledFor?: Settings;
  private plan?: ConfigPlan;
  private published?: ConfigPlan;
  /** Whether `plan` leaves nothing to wait for. */
  private isPlanComplete = false;
  private planningFailed = false;
  /** Since when the oldest change has waited that Prometheus lacks. */
  private behindSince?: number = Date.now();
  /** When the reloads so far would be over, had each kept its distance. */
  private pacedUntil = 0;
  private nextLook?: NodeJS.Timeout;

  constructor(
    private readonly program: Program<Settings>,
    private settings: Settings,
    private readonly runtime: Runtime,
    private readonly timing: Timing,
  ) {
    const { log, routes, metrics } = runtime;
    const { signal } = this.stopping;
    const environment = (this.environment = environmentOf(runtime));
    const web = new WebConfig(environment);
    const server = new LocalServer(program, environment.prometheusUrl, web, signal);
    const requestPass = (): void => this.planning.request();
    this.planner = new Planner(sourceOpener(runtime, timing, requestPass), timing, requestPass);
    this.publisher = new Publisher(
      new GeneratedFiles(environment.generatedDir, program),
      server,
      runtime,
      timing,
      signal,
    );
    this.reporter = new Reporter(runtime, signal);
    const pod = { environment, runtime, timing, settings: () => this.settings };
    this.router = program.router?.(pod, requestPass);
    this.planning = new ReconcileLoop(
      async () => this.replan(),
      (error) => {
        this.planningFailed = true;
        log.error('Cannot plan the configuration', { error, stack: (error as Error).stack });
      },
    );
    this.publishing = new ReconcileLoop(
      () => this.publish(),
      (error) => log.error(`Cannot bring ${program.name} up to date; will try again`, { error }),
    );

    const relayReadiness = async (): Promise<Reply> => {
      const state = await server.state();
      return { status: state === 'ready' ? 200 : 503, body: `${program.name} is ${state}\n` };
    };
    const status = (): string =>
      JSON.stringify({ ...this.reporter.status(this.health()), crowdedMonitors: this.router?.crowdedMonitors });
    this.removers = [
      routes.add('/prometheus-ready', relayReadiness),
      routes.add(STATUS_PATH, () => ({ status: 200, body: status(), contentType: 'application/json' })),
      metrics.beforeScrape(() =>
        this.reporter.collectMetrics(
          this.observe(),
          this.health(),
          this.compilation?.compiler.limits ?? DEFAULT_LIMITS,
        ),
      ),
    ];

    void program.accompany?.(pod, server, signal);
    void web.keep(log, timing.idlePollMs, signal);
    this.planning.request();
  }

  update(settings: Settings): void {
    this.settings = settings;
    this.isPlanComplete = false;
    this.planning.request();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    for (const remove of this.removers) remove();
    await Promise.all([this.planning.stop(), this.publishing.stop()]);
    clearTimeout(this.nextLook);
    this.planner.stop();
    this.router?.stop();
  }

  private get isPublished(): boolean {
    return isSameConfiguration(this.plan, this.published);
  }

  private observe(): Observations {
    const { plan, planningFailed, behindSince } = this;
    const { settings } = this.runtime;
    return {
      sources: [...this.planner.sources, ...(settings ? [settings.source] : [])],
      settingsAreCurrent: settings?.isCurrent ?? true,
      published: this.isPlanComplete && this.isPublished,
      times: this.publisher.times,
      plan,
      planningFailed,
      behindSince,
    };
  }

  private health(): Health {
    return healthOf(this.observe(), this.timing, this.program.name);
  }

  private replan(): void {
    if (!this.compilation || this.compiledFor !== this.settings) {
      this.compilation = new CompileCache(
        this.program.compilerFor(this.settings, this.environment.pod),
        this.timing.compileMs,
      );
      this.compiledFor = this.settings;
    }
    const plan = this.planner.plan(this.compilation);
    if (plan) this.plan = this.router?.route(plan) ?? plan;
    this.isPlanComplete = plan?.complete ?? false;
    this.planningFailed = false;
    if (this.isPublished) {
      this.behindSince = undefined;
      this.report();
    } else {
      this.behindSince ??= Date.now();
      this.publishing.request();
    }
  }

  private async publish(): Promise<void> {
    const { timing } = this;
    clearTimeout(this.nextLook);
    const wait = this.pacedUntil - RELOAD_BURST * timing.reloadSpacingMs - Date.now();
    if (wait > 0) await pause(wait, this.stopping.signal);

    const ready = await this.publisher.checkReady(this.plan);
    const { plan } = this;
    try {
      if (!ready) {
        // It may come back with other files than it had: a rollback, or those of a reload that it did not finish.
        this.published = undefined;
        this.behindSince = undefined;
      } else if (plan && !this.isPublished) {
        const start = Date.now();
        this.behindSince ??= start;
        this.pacedUntil = Math.max(this.pacedUntil, start) + timing.reloadSpacingMs;
        this.published = undefined;
        if (await this.publisher.publish(plan, () => !isSameConfiguration(this.plan, plan))) {
          this.published = plan;
          this.behindSince = this.isPublished ? undefined : start;
        }
      }
    } finally {
      this.report();
    }
    const whileReady = this.isPublished ? timing.settledPollMs : timing.idlePollMs;
    this.nextLook = setTimeout(() => this.publishing.request(), ready ? whileReady : timing.unreadyPollMs);
  }

  private report(): void {
    const loaded = this.isPublished ? this.plan : this.published;
    if (loaded) this.router?.loaded(loaded);
    if (this.plan && this.compilation)
      this.reporter.report(this.plan, this.compilation.compiler.self, this.publisher.refusals);
  }
}

function isSameConfiguration(a: ConfigPlan | undefined, b: ConfigPlan | undefined): boolean {
  if (!a || !b) return false;
  if (a === b) return true;
  if (a.settings !== b.settings || a.parts.length !== b.parts.length) return false;
  return a.parts.every((part, i) => part.digest === b.parts[i].digest && part.rerouting === b.parts[i].rerouting);
}

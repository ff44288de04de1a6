import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createConfigController } from '../../../lib/controller/config';
import { PROMETHEUS } from '../../../lib/controller/config/programs/prometheus';
import { TIMING, type Timing } from '../../../lib/controller/config/timing';
import type { RunningController } from '../../../lib/controller/runtime';
import { createLogger } from '../../../lib/controller/runtime/log';
import { Metrics } from '../../../lib/controller/runtime/metrics';
import { Routes } from '../../../lib/controller/runtime/http-server';
import type { KubeClient } from '../../../lib/kube';
import type { ConfigSettings } from '../../../lib/sidecar-contract/settings';

const QUICK: Timing = {
  ...TIMING,
  cache: { pollMs: 200, watchSeconds: 3, firstRetryMs: 20, longestRetryMs: 500 },
  unreadyPollMs: 20,
  settledPollMs: 50,
  idlePollMs: 50,
  reloadSpacingMs: 0,
};

/** The pod's folders, in a temporary one. */
export class PodFolders {
  readonly root = mkdtempSync(join(tmpdir(), 'sidecar-'));
  readonly env = {
    GENERATED_DIR: join(this.root, 'generated'),
    SCRAPE_IDENTITY_DIR: join(this.root, 'identity'),
    SERVICE_ACCOUNT_DIR: join(this.root, 'account'),
    WEB_AUTH_DIR: join(this.root, 'web-auth'),
    WEB_TLS_DIR: join(this.root, 'web-tls'),
  };

  write(folder: string, files: Record<string, string>): void {
    mkdirSync(join(this.root, folder), { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(this.root, folder, name), text);
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), 'utf8');
  }

  config(): any {
    return JSON.parse(this.read('generated/prometheus.yml'));
  }

  jobs(): string[] {
    return (this.config().scrape_configs ?? []).map((job: any) => job.job_name);
  }

  /** The configuration, the rules and the credentials, alike for any pod. */
  files(): Record<string, string> {
    const { GENERATED_DIR: dir } = this.env;
    const paths = existsSync(dir) ? readdirSync(dir, { recursive: true, encoding: 'utf8' }) : [];
    const wanted = paths.filter(
      (path) => /^(prometheus|rules|secrets)/.test(path) && statSync(join(dir, path)).isFile(),
    );
    const alike = (text: string) => text.replaceAll(this.root, '').replace(/@[0-9a-f]{12}/g, '');
    return Object.fromEntries(wanted.map((path) => [alike(path), alike(this.read(`generated/${path}`))]));
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** The controller in this process, with short waits. */
export class TestSidecar {
  readonly log: string[] = [];
  private readonly routes = new Routes();
  private metrics = new Metrics();
  private running?: RunningController<ConfigSettings>;

  constructor(
    readonly folders: PodFolders,
    private readonly client: KubeClient,
    private readonly env: Record<string, string>,
    private readonly timing: Partial<Timing> = {},
  ) {}

  initialize(settings: ConfigSettings): Promise<void> {
    return this.controller.initialize(settings, this.runtime);
  }

  start(settings: ConfigSettings): void {
    this.metrics = new Metrics();
    this.running = this.controller.start(settings, this.runtime);
  }

  update(settings: ConfigSettings): void {
    this.running!.update(settings);
  }

  async stop(): Promise<void> {
    await this.running?.stop();
  }

  get(path: string) {
    return this.routes.answer('GET', path);
  }

  async status(): Promise<any> {
    return JSON.parse((await this.get('/status')).body);
  }

  /** As `name: code`. */
  async problems(): Promise<string[]> {
    return (await this.status()).problems.map(({ name, code }: any) => `${name}: ${code}`).sort();
  }

  exposition(): string {
    return this.metrics.render();
  }

  /** The value of one series, named without the common prefix. */
  metric(series: string): number | undefined {
    const line = this.exposition()
      .split('\n')
      .find((text) => text.startsWith(`cdk8s_prometheus_${series} `));
    return line === undefined ? undefined : Number(line.split(' ').pop());
  }

  private get controller() {
    return createConfigController(PROMETHEUS, { ...QUICK, ...this.timing });
  }

  private get runtime() {
    const { client, routes, metrics } = this;
    const log = createLogger((line) => this.log.push(line), 'debug');
    const env = { ...this.folders.env, ...this.env };
    return { client, log, routes, metrics, env, namespace: client.connection.namespace, podName: 'prometheus-main-0' };
  }
}

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { javascript, typescript, YamlFile } from 'projen';
import { sampleFolder, Samples } from './samples';

export interface MonitoringProjectOptions extends typescript.TypeScriptProjectOptions {
  /**
   * Start as a platform repo, which deploys Prometheus with its exporters, alerts and dashboards.
   * @default false - an app repo, with a monitored service and an alert
   */
  readonly platform?: boolean;

  /**
   * Which cdk8s-prometheus to depend on: a version range, `file:` and the path of a tarball, or a git URL.
   * @default - the version of this template, or a later compatible one
   */
  readonly libraryVersion?: string;
}

/**
 * A cdk8s app in TypeScript that uses cdk8s-prometheus.
 * @pjid cdk8s-prometheus
 */
export class MonitoringProject extends typescript.TypeScriptAppProject {
  constructor(options: MonitoringProjectOptions) {
    const kind = options.platform ? 'platform' : 'app';
    const runner = typescript.TypeScriptRunner.tsx();
    const { version } = JSON.parse(readFileSync(join(__dirname, '../package.json'), 'utf8'));
    const library = `cdk8s-prometheus@${options.libraryVersion ?? `^${version}`}`;
    super({
      packageManager: javascript.NodePackageManager.NPM,
      // ts-jest cannot use TypeScript 7.
      typescriptVersion: '~6.0.0',
      minNodeVersion: '20.16.0',
      workflowNodeVersion: '22',
      runner,
      projenrcTsOptions: { runner },
      eslint: false,
      licensed: false,
      readme: { contents: `# ${options.name}\n\n${readFileSync(join(sampleFolder(kind), 'README.md'), 'utf8')}` },
      ...options,
      // Of two versions the later wins, which is the user's.
      deps: [library, 'cdk8s@^2.70.106', 'cdk8s-plus-28@^2.5.6', 'constructs@^10.5.1', ...(options.deps ?? [])],
      devDeps: ['cdk8s-cli@^2.207.60', ...(options.devDeps ?? [])],
      // A test that rewrites its own snapshots cannot fail.
      jestOptions: { jestVersion: '^30', updateSnapshot: javascript.UpdateSnapshot.NEVER, ...options.jestOptions },
      sampleCode: false,
    });

    new YamlFile(this, 'cdk8s.yaml', { obj: { language: 'typescript', app: `npx tsx ${this.srcdir}/main.ts` } });
    const synth = this.addTask('synth', {
      description: 'Check the monitors, and write the manifests to dist/',
      exec: 'cdk8s synth',
      receiveArgs: true,
    });
    this.postCompileTask.spawn(synth);

    if (options.sampleCode ?? true) new Samples(this, kind);
  }
}

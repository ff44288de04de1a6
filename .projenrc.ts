import { cdk8s, javascript, typescript } from 'projen';
import { publishTemplate } from './projenrc/publish-template';

/** Folders that esbuild bundles. jsii never sees them. */
const BUNDLED_FOLDERS = ['lib/kube', 'lib/controller', 'lib/cli'];
/** What the README's links lead to. */
const MANUAL = ['docs', 'examples/*/*.{ts,mjs,json,yaml}', 'template/README.md'];

const project = new cdk8s.ConstructLibraryCdk8s({
  name: 'cdk8s-prometheus',
  description: 'Prometheus on Kubernetes as cdk8s constructs: a monitor that cannot work fails the build',
  keywords: ['cdk8s', 'kubernetes', 'monitoring', 'prometheus'],
  license: 'Apache-2.0',
  author: 'The cdk8s-prometheus authors',
  authorOrganization: true,
  authorAddress: 'https://github.com/cdk8s-prometheus',
  repositoryUrl: 'https://github.com/cdk8s-prometheus/cdk8s-prometheus.git',
  defaultReleaseBranch: 'main',

  projenrcTs: true,
  projenrcTsOptions: { runner: typescript.TypeScriptRunner.tsx() },
  projenVersion: '0.104.9',
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: '20.16.0',
  workflowNodeVersion: '22',
  jsiiVersion: '6.0.25',
  typescriptVersion: '~6.0.0',
  cdk8sVersion: '2.70.106',
  constructsVersion: '10.5.1',

  srcdir: 'lib',
  libdir: 'build',
  entrypoint: 'build/lib/index.js',
  bin: { 'cdk8s-prometheus': 'bundles/cli.js' },
  compressAssembly: true,
  excludeTypescript: BUNDLED_FOLDERS.map((folder) => `${folder}/**`),
  tsconfig: {
    compilerOptions: { rootDir: '.', inlineSourceMap: false, inlineSources: false },
    include: ['imports/**/*.ts'],
  },

  peerDeps: ['cdk8s-plus-28@^2.5.6'],
  bundledDeps: ['re2js@^2.10.0'],
  devDeps: [
    '@exodus/bytes@^1.16.0',
    '@grafana/grafana-foundation-sdk@0.0.21',
    '@kubernetes/client-node@1.4.0',
    '@jsii/spec@^1',
    '@swc/core@^1',
    '@swc/jest@^0.2.39',
    '@types/jest@^30',
    '@eslint/js@^9',
    'bcryptjs@^3',
    'cdk8s-cli@^2.207.60',
    'cdk8s-plus-33@^2.5.57',
    'esbuild@^0.28.2',
    'eslint@^9',
    'fast-check@^4',
    'ignore@^5',
    'jest@^30',
    'tsx@^4',
    'typescript-eslint@^8',
    'yaml@^2',
  ],

  // Configured in jest.config.js and eslint.config.mjs. projen's own tasks update snapshots and fix, so cannot fail.
  jest: false,
  eslint: false,
  prettier: true,
  prettierOptions: { settings: { printWidth: 120, singleQuote: true } },
  sampleCode: false,
  docgen: false,
  depsUpgrade: false,
  pullRequestTemplate: false,
  bumpPackage: 'commit-and-tag-version@^12',
  majorVersion: 1,
  // A stale generated file fails the build, and no job pushes to a pull request.
  buildWorkflowOptions: { mutableBuild: false },
  postBuildSteps: [{ name: 'Test the packages', run: 'npx projen test:package' }],
  githubOptions: { pullRequestLint: false, mergify: false },
  publishToPypi: { distName: 'cdk8s-prometheus', module: 'cdk8s_prometheus' },
  publishToGo: { moduleName: 'github.com/cdk8s-prometheus/cdk8s-prometheus-go' },
  publishToMaven: {
    mavenGroupId: 'io.github.cdk8s-prometheus',
    mavenArtifactId: 'cdk8s-prometheus',
    javaPackage: 'io.github.cdk8sprometheus',
  },
  gitignore: ['/.jsii.gz', '/bundles/', 'dist/', '/.cache/', '/template/build/'],
});

// Later versions of jsii-rosetta need Node 22.
project.deps.removeDependency('jsii-rosetta');
project.addDevDeps('jsii-rosetta@6.0.17');

project.package.addField('files', ['/.jsii', '/.jsii.gz', 'build', 'bundles', ...MANUAL]);

const bundle = project.addTask('bundle', {
  description: 'Bundle the sidecar and the command line',
  exec: 'tsx scripts/bundle.ts',
});
project.preCompileTask.spawn(bundle);
project.compileTask.exec('tsx scripts/bundle-library.ts');

const generate = project.addTask('generate', {
  description: 'Write every generated source file',
  exec: 'tsx scripts/generate.ts',
});

project.addTask('start', {
  description: 'Synthesize examples/quickstart',
  steps: [{ spawn: bundle.name }, { exec: 'tsx scripts/start.ts' }],
});

project.testTask.spawn(bundle);
project.testTask.exec('jest --selectProjects unit --ci "$@"', { receiveArgs: true });

project.addTask('test:e2e', {
  description: 'Test against real programs and a real cluster',
  steps: [{ spawn: bundle.name }, { exec: 'bash test/e2e/run "$@"', receiveArgs: true }],
});

project.addTask('bench', {
  description: 'Run the benchmarks, or those that are named',
  steps: [{ spawn: bundle.name }, { exec: 'tsx test/bench/run.ts "$@"', receiveArgs: true }],
});

const lint = project.addTask('lint', {
  description: 'Run ESLint and check the formatting',
  steps: [{ exec: 'eslint --max-warnings 0 .' }, { exec: 'prettier --check "**/*.{ts,js,mjs}"' }],
});

const typecheck = project.addTask('typecheck', {
  description: 'Check the types of the source',
  exec: 'tsc -p tsconfig.source.json',
});

const apiCheck = project.addTask('api:check', {
  description: 'Compare the compiled API with that of the last release',
  exec: 'tsx scripts/api/compatibility.ts "$@"',
  receiveArgs: true,
});

project.addTask('api:pin', {
  description: 'Add new names to the pinned lists of test/contract/pinned/',
  steps: [{ spawn: bundle.name }, { exec: 'tsx test/contract/pin.ts' }],
});

project.addTask('expected:update', {
  description: 'Rewrite test/compiler/expected/ from the compiler',
  exec: 'tsx test/compiler/support/update-expected.ts',
});

project.addTask('test:package', {
  description: 'Pack the library and the template, and use them as their users do',
  exec: 'jest --selectProjects package --ci --maxWorkers 2 "$@"',
  receiveArgs: true,
});

for (const task of [generate, apiCheck, typecheck, lint]) project.postCompileTask.spawn(task);
// `api:check` does its job, and without the registry.
project.removeTask('compat');
publishTemplate(project);

// The lock file is to work with any registry.
project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');
// Not `prepare`, which npm warns of when it installs the tarball.
for (const script of ['prepack', 'postprepare']) project.package.setScript(script, 'node scripts/prepare.mjs');
// jsii-pacmak calls `npm pack`, and must ship what was tested.
for (const target of ['js', 'python', 'go', 'java'])
  project.tasks.tryFind(`package:${target}`)?.env('ALREADY_BUILT', 'true');

for (const generated of ['/build/', '/template/build/', '/bundles/', '/imports/', 'dist/']) {
  project.prettier?.addIgnorePattern(generated);
}

// The publisher's default is the public registry.
project
  .tryFindObjectFile('.github/workflows/release.yml')
  ?.addDeletionOverride('jobs.release_npm.steps.9.env.NPM_REGISTRY');
// The tests install the last release from the history.
project.tryFindObjectFile('.github/workflows/build.yml')?.addOverride('jobs.build.steps.0.with.fetch-depth', 0);

project.synth();

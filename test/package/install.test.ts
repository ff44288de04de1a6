import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Plugin } from 'esbuild';
import * as library from '../../lib';
import { readAssembly } from '../../scripts/api/assembly';
import { synthesizeApps } from '../contract/apps';
import { exampleOutput, newFolder, newRepository, synth, TARBALL } from './support/folders';
import { attempt, ROOT, succeed, tool } from './support/programs';

const SOURCES: Record<string, () => Promise<string>> = {
  tarball: async () => TARBALL,
  git: async () => `git+${pathToFileURL(await newRepository('repository'))}`,
};

let expected: Record<string, string>;
beforeAll(async () => {
  expected = await exampleOutput('stack');
  expect(Object.values(expected).join()).toContain('kind: StatefulSet');
});

describe.each(Object.keys(SOURCES))('installed from a %s source', (source) => {
  let app: string;
  let installed: { stderr: string };
  const command = (...args: string[]) => attempt(app, [join(app, 'node_modules/.bin/cdk8s-prometheus'), ...args]);

  beforeAll(async () => {
    app = newFolder(`app-${source}`);
    writeFileSync(join(app, 'package.json'), '{}');
    installed = await attempt(app, ['npm', 'install', await SOURCES[source]()]);
    expect(installed).toMatchObject({ code: 0 });
    copyFileSync(join(__dirname, 'apps/stack.cjs'), join(app, 'stack.cjs'));
    // The example has no type annotations, so it is an ES module too.
    for (const file of ['stack.mjs', 'typed.cts', 'typed.mts']) {
      copyFileSync(join(ROOT, 'examples/stack/main.ts'), join(app, file));
    }
  });

  test('it brings only its peers', () => {
    const packages = readdirSync(join(app, 'node_modules')).filter((name) => !name.startsWith('.'));
    expect(packages).toEqual(['cdk8s', 'cdk8s-plus-28', 'cdk8s-prometheus', 'constructs']);
  });

  test.each(['stack.cjs', 'stack.mjs'])('cdk8s synth of %s gives the bytes that the source gives', async (file) => {
    expect(await synth(app, `node ${file}`)).toEqual(expected);
  });

  test('every export can be imported by name from an ES module', async () => {
    const script = 'console.log(JSON.stringify(Object.keys(await import("cdk8s-prometheus"))))';
    const names = JSON.parse(await succeed(app, ['node', '--input-type=module', '-e', script]));
    expect(names).toEqual(expect.arrayContaining(Object.keys(library)));
  });

  test('the command tells good from bad, and compiles', async () => {
    const rule = (expr: string) => ({
      apiVersion: 'monitoring.coreos.com/v1',
      kind: 'PrometheusRule',
      metadata: { name: 'web' },
      spec: { groups: [{ name: 'web', rules: [{ alert: 'WebDown', expr }] }] },
    });
    writeFileSync(join(app, 'good.json'), JSON.stringify(rule('up == 0')));
    writeFileSync(join(app, 'bad.json'), JSON.stringify(rule('rate(up)')));

    expect(await command('compile', 'good.json', '--out', 'compiled')).toMatchObject({ code: 0 });
    expect(readdirSync(join(app, 'compiled/rules'))).toHaveLength(1);
    const { code, stdout } = await command('check', 'bad.json', '--format', 'json');
    expect([code, JSON.parse(stdout)]).toMatchObject([1, [{ path: 'spec.groups[0].rules[0].expr' }]]);
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect((await command('--version')).stdout).toContain(version);
  });

  if (source !== 'tarball') return;

  test('npm has no script of it to run or to warn of', () => {
    const { scripts } = JSON.parse(readFileSync(join(app, 'node_modules/cdk8s-prometheus/package.json'), 'utf8'));
    expect(Object.keys(scripts).filter((name) => /^(prepare|(pre|post)?install)$/.test(name))).toEqual([]);
    expect(installed.stderr).not.toContain('cdk8s-prometheus');
  });

  test('it takes at most 10 MB on disk', async () => {
    const kibibytes = parseInt(await succeed(app, ['du', '-sk', 'node_modules/cdk8s-prometheus']));
    expect(kibibytes * 1024).toBeLessThanOrEqual(10_000_000);
  });

  /** What an ES module prints as JSON. */
  const printedBy = async (script: string) =>
    JSON.parse(await succeed(app, ['node', '--input-type=module', '-e', script]));

  test.each([
    ['CommonJS', `const { monitoring, Relabel } = require('cdk8s-prometheus');`],
    ['an ES module', `import { monitoring, Relabel } from 'cdk8s-prometheus';`],
  ])('from %s, the low-level classes and re2js are loaded on first use', async (_, imports) => {
    const stages = await printedBy(`import { createRequire } from 'node:module';
      const require = createRequire(import.meta.url);
      ${imports}
      const loaded = () =>
        Object.keys(require.cache).flatMap((path) => /node_modules.cdk8s-(?:prometheus|plus-28).(?!build.lib.(?!index))(.*)/.exec(path)?.[1] ?? []);
      const stages = [loaded()];
      const chart = require('cdk8s').Testing.chart();
      new monitoring.PodMonitor(chart, 'low-level', { spec: { selector: {} } });
      stages.push(loaded());
      const { PodMonitor } = require('cdk8s-prometheus');
      const metricRelabelings = [Relabel.drop(['__name__'], 'go_[a-z]+')];
      new PodMonitor(chart, 'web', { selector: { matchLabels: { app: 'web' } }, endpoints: [{ port: 'metrics', metricRelabelings }] });
      chart.node.root.synthYaml();
      console.log(JSON.stringify([...stages, loaded()]));`);
    const files = [
      'build/lib/index.js',
      'build/imports/monitoring.coreos.com.js',
      'node_modules/re2js/build/index.cjs',
    ];
    expect(stages).toEqual([files.slice(0, 1), files.slice(0, 2), files]);
  });

  test('the default stack loads no part, and every app of the contract gives what the source gives', async () => {
    const installedLibrary: Plugin = {
      name: 'installed-library',
      setup: ({ onResolve }) => onResolve({ filter: /\/lib$/ }, () => ({ path: 'cdk8s-prometheus', external: true })),
    };
    const [entry, outfile] = [join(ROOT, 'test/contract/apps.ts'), join(app, 'apps.cjs')];
    const options = { bundle: true, platform: 'node', packages: 'external' } as const;
    await build({ ...options, entryPoints: [entry], outfile, plugins: [installedLibrary] });
    const [loaded, apps] = await printedBy(`import { createRequire } from 'node:module';
      const require = createRequire(import.meta.url);
      const chart = require('cdk8s').Testing.chart();
      new (require('cdk8s-prometheus').MonitoringStack)(chart, 'stack');
      chart.node.root.synthYaml();
      const loaded = Object.keys(require.cache).flatMap((path) => /cdk8s-prometheus.build.lib.(.*)/.exec(path)?.[1] ?? []);
      console.log(JSON.stringify([loaded, require('./apps.cjs').synthesizeApps()]));`);
    expect(loaded).toEqual(['index.js']);
    expect(apps).toEqual(synthesizeApps());
  });

  test('the submodule has every low-level export', async () => {
    const names = await printedBy(`import { monitoring } from 'cdk8s-prometheus';
      console.log(JSON.stringify(Object.keys(monitoring).filter((name) => monitoring[name])));`);
    expect(names.sort()).toEqual(Object.keys(library.monitoring).sort());
  });

  test("every class keeps its name and jsii's type information", async () => {
    const classes = Object.values(readAssembly().types!).filter(({ kind }) => kind === 'class');
    const found = await printedBy(`import * as library from 'cdk8s-prometheus';
      const found = ${JSON.stringify(classes.map(({ fqn }) => fqn))}
        .map((fqn) => fqn.split('.').slice(1).reduce((holder, name) => holder[name], library))
        .map((type) => ({ name: type.name, fqn: type[Symbol.for('jsii.rtti')].fqn }));
      console.log(JSON.stringify(found));`);
    expect(found).toContainEqual({ name: 'Prometheus', fqn: 'cdk8s-prometheus.Prometheus' });
    expect(found).toEqual(classes.map(({ name, fqn }) => ({ name, fqn })));
  });

  test('a stack trace names the construct, and a line that can be read', async () => {
    const stack = await printedBy(`import { Testing } from 'cdk8s';
      import { Prometheus } from 'cdk8s-prometheus';
      Error.stackTraceLimit = Infinity;
      try {
        new Prometheus(Testing.chart(), 'main', { replicas: 'two' });
      } catch (error) {
        console.log(JSON.stringify(error.stack));
      }`);
    const [, file, line] = /at new Prometheus \((.*):(\d+):\d+\)/.exec(stack)!;
    expect(readFileSync(file, 'utf8').split('\n')[Number(line) - 1]).toMatch(/^ +\S.{0,200}$/);
  });

  test('cdk8s synth loads it as a validation plugin', async () => {
    const script = `const { ApiObject, App, Chart } = require('cdk8s');
      const app = new App();
      const spec = { groups: [{ name: 'web', rules: [{ alert: 'WebDown', expr: 'rate(up)' }] }] };
      new ApiObject(new Chart(app, 'raw'), 'rule', { apiVersion: 'monitoring.coreos.com/v1', kind: 'PrometheusRule', spec });
      app.synth();`;
    const validations = [
      { package: './node_modules/cdk8s-prometheus', class: 'MonitoringValidation', version: '1.0.0' },
    ];
    writeFileSync(join(app, 'raw.cjs'), script);
    writeFileSync(join(app, 'cdk8s.yaml'), JSON.stringify({ app: 'node raw.cjs', validations }));
    const { code, stdout, stderr } = await attempt(app, [tool('cdk8s'), 'synth', '--no-check-upgrade']);
    expect(stdout + stderr).toContain('spec.groups[0].rules[0].expr');
    expect(code).not.toBe(0);
  });

  test('its types compile in a strict app that has no other types, and refuse a wrong prop', async () => {
    const wrong = `import { PrometheusProps } from 'cdk8s-prometheus';
      // @ts-expect-error
      export const props: PrometheusProps = { replicas: 'two' };`;
    writeFileSync(join(app, 'wrong.cts'), wrong);
    const flags = ['--noEmit', '--strict', '--module', 'node16', '--skipLibCheck', 'false'];
    const outcome = await attempt(app, [tool('tsc'), ...flags, 'typed.cts', 'typed.mts', 'wrong.cts']);
    expect(outcome).toMatchObject({ code: 0, stdout: '' });
  });
});

test('an install in the checkout builds nothing', async () => {
  const checkout = await newRepository('checkout');
  // Without the compilers, an attempt to build would fail.
  await succeed(checkout, ['npm', 'ci', '--omit=dev', '--omit=peer']);
  expect(existsSync(join(checkout, 'build'))).toBe(false);
});

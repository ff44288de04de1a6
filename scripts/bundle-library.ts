// Replaces jsii's JavaScript under build/lib/ with a few files, built from the same source. Node spends more on finding
// and opening hundreds of modules than on running them, and one scope makes each call between them direct. The .d.ts
// files stay as they are.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAssemblyFromPath } from '@jsii/spec';
import { buildSync } from 'esbuild';
import { MAIN, splitBundle } from './split-bundle';

const root = join(__dirname, '..');
const folder = join(root, 'build/lib');

const LOW_LEVEL_CLASSES = '../imports/monitoring.coreos.com';
/** Large modules that many apps never use. */
const LOADED_ON_FIRST_USE = [LOW_LEVEL_CLASSES, 'node:child_process', 'node:net', 'node:zlib'];

/** Features that many apps never use, each with its source files. */
const PARTS: Readonly<Record<string, RegExp>> = {
  chart: /^(helm-chart\/|stack\/(recording-rules|operated-services))/,
  delivery: /^delivery\//,
  explanations: /^(schema\/explain|props\/unknown-prop)/,
  exposure: /^workloads\/exposure\//,
  metrics_server: /^stack\/metrics-server\/(?!sizing)/,
  operator: /^(operator\/|workloads\/(prometheus\/managed|pod\/operator-fields))/,
  plugin: /^(synth\/validation-plugin|checks\/(described|manifests))/,
  probes: /^(monitors|compiler\/jobs)\/(probe|scrape-config)|^compiler\/discovery\/(kubernetes-sd|providers)/,
  receivers:
    /^(compiler\/alerting\/(?!context|global|route-tree)|workloads\/alertmanager\/(notifier|native-settings|resource-spec|alertmanager-config))/,
  rules: /^(languages\/(promql|template)|compiler\/rules\/(?!enforcement)|checks\/queries\/(?!collect|panels|query))/,
  slos: /^alerts\//,
  thanos: /^(stack\/thanos\/(?!parts)|workloads\/thanos\/)/,
};

/**
 * Stands in for a module, and loads it when an export is first read. A getter for the module as a whole would not do:
 * when an ES module imports us, Node reads each of our exports.
 */
const ON_FIRST_USE = `function onFirstUse(requireIt) {
  let loaded;
  const target = Object.defineProperty({}, '__esModule', { value: true });
  const load = () => (loaded ??= Object.assign(target, requireIt()));
  return new Proxy(target, {
    get: (_, name) => name === '__esModule' || load()[name],
    has: (_, name) => name in load(),
    ownKeys: () => Reflect.ownKeys(load()),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(load(), name),
  });
}`;

/** esbuild's `__toESM` reads every export, so it goes too. */
function deferLoading(code: string, specifier: string): string {
  const call = `require(${JSON.stringify(specifier)})`;
  if (!code.includes(call)) throw new Error(`${call} is not in the bundle: update LOADED_ON_FIRST_USE`);
  return code.replaceAll(`__toESM(${call})`, call).replaceAll(call, `onFirstUse(() => ${call})`);
}

const assembly = loadAssemblyFromPath(root, false);

/** Gives each public class the type information that jsii adds, and its name, which esbuild may have changed. */
function describeClasses(code: string): string {
  return code.replace(/^var (\w+) = class\b.*\{$/gm, (start, name: string) => {
    const type = { fqn: `${assembly.name}.${name}`, version: assembly.version };
    if (!assembly.types?.[type.fqn]) return start;
    return `${start}
  static [Symbol.for('jsii.rtti')] = ${JSON.stringify(type)};
  static { Object.defineProperty(this, 'name', { value: '${name}' }); }`;
  });
}

const { outputFiles } = buildSync({
  absWorkingDir: join(root, 'lib'),
  entryPoints: ['index.ts'],
  bundle: true,
  packages: 'external',
  external: [LOW_LEVEL_CLASSES],
  platform: 'node',
  target: 'node20',
  write: false,
});
// The end of the bundle lists the exports for Node, in code that never runs.
const [bundle, exportNames] = LOADED_ON_FIRST_USE.reduce(deferLoading, outputFiles[0].text).split(/^(?=0 && \()/m);
for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
  if (file.endsWith('.js')) rmSync(join(folder, file));
}
const partOf = (source: string): string => Object.keys(PARTS).find((part) => PARTS[part].test(source)) ?? MAIN;
for (const [part, code] of splitBundle(`${bundle}\n// index.ts\n${ON_FIRST_USE}`, partOf)) {
  writeFileSync(join(folder, `${part}.js`), describeClasses(part === MAIN ? code + exportNames : code));
  console.log(`build/lib/${part}.js: ${Math.ceil(code.length / 1000)} kB`);
}

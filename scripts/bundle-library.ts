// Replaces jsii's JavaScript under build/lib/ with one file, built from the same source. Node spends more on finding and
// opening hundreds of modules than on running them, and one scope makes each call between them direct. The .d.ts files
// stay as they are.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAssemblyFromPath } from '@jsii/spec';
import { buildSync } from 'esbuild';

const root = join(__dirname, '..');
const folder = join(root, 'build/lib');

const LOW_LEVEL_CLASSES = '../imports/monitoring.coreos.com';
/** Large modules that many apps never use. */
const LOADED_ON_FIRST_USE = [LOW_LEVEL_CLASSES, 'node:child_process', 'node:net', 'node:zlib'];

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

/** Gives each public class the type information that jsii adds, and its name, which esbuild may have changed. */
function describeClasses(): string {
  const { name: library, version, types = {} } = loadAssemblyFromPath(root, false);
  const classes = Object.values(types).filter(({ kind, namespace }) => kind === 'class' && !namespace);
  return `for (const name of ${JSON.stringify(classes.map(({ name }) => name))}) {
  Object.defineProperty(module.exports[name], 'name', { value: name });
  module.exports[name][Symbol.for('jsii.rtti')] = { fqn: '${library}.' + name, version: '${version}' };
}`;
}

const { outputFiles } = buildSync({
  absWorkingDir: join(root, 'lib'),
  entryPoints: ['index.ts'],
  bundle: true,
  packages: 'external',
  external: [LOW_LEVEL_CLASSES],
  platform: 'node',
  target: 'node20',
  footer: { js: `${describeClasses()}\n${ON_FIRST_USE}` },
  write: false,
});
const code = LOADED_ON_FIRST_USE.reduce(deferLoading, outputFiles[0].text);
for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
  if (file.endsWith('.js')) rmSync(join(folder, file));
}
writeFileSync(join(folder, 'index.js'), code);
console.log(`build/lib/index.js: ${Math.ceil(code.length / 1000)} kB`);

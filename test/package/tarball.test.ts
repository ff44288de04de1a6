import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { Linter } from 'eslint';
import { newFolder, TARBALL } from './support/folders';
import { ROOT, succeed } from './support/programs';

let folder: string;
let files: string[];
const read = (file: string) => readFileSync(join(folder, file));

beforeAll(async () => {
  folder = newFolder('unpacked');
  await succeed(folder, ['tar', '-xzf', TARBALL, '--strip-components=1']);
  files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    statSync(join(folder, file)).isFile(),
  );
});

test('it holds the compiled library and the bundles, and no source, test or program outside a bundle', () => {
  const wanted =
    /^(\.jsii(\.gz)?|LICENSE|README\.md|package\.json|bundles\/[^./][^/]*|build\/.*\.(js|d\.ts)|node_modules\/.*|docs\/.*\.md|examples\/[^/]+\/[^/]+|template\/README\.md)$/;
  expect(files.filter((file) => !wanted.test(file) || /^build\/lib\/(kube|controller|cli)\//.test(file))).toEqual([]);
  expect(files).toEqual(
    expect.arrayContaining(['.jsii', '.jsii.gz', 'LICENSE', 'bundles/Dockerfile', 'bundles/sidecar.js']),
  );
});

test('each link of its README and its manual leads to something in it', () => {
  const links = files
    .filter((file) => /^(?!node_modules).*\.md$/.test(file))
    .flatMap((page) =>
      (`${read(page)}`.match(/(?<=\]\()(?!https?:|#)[^)\s#]+/g) ?? []).map((link) => join(dirname(page), link)),
    );
  expect(links).toContain('docs/architecture.md');
  expect(links.filter((link) => !existsSync(join(folder, link)))).toEqual([]);
});

test('the library is one folder of files, each of which has every name that it uses', () => {
  const scripts = files.filter((file) => /^build\/.*\.js$/.test(file));
  expect(scripts.filter((file) => dirname(file) !== 'build/lib')).toEqual(['build/imports/monitoring.coreos.com.js']);
  const names = ['Buffer', 'TextEncoder', 'URL', '__dirname', '__filename', 'console', 'process'];
  const globals = Object.fromEntries(names.map((name) => [name, true]));
  const config: Linter.Config = { languageOptions: { sourceType: 'commonjs', globals }, rules: { 'no-undef': 2 } };
  // The list of exports at the end never runs.
  const running = (file: string) => `${read(file)}`.split(/^0 && \(/m)[0];
  expect(scripts.flatMap((file) => new Linter().verify(running(file), config, { allowInlineConfig: false }))).toEqual(
    [],
  );
});

test('it stays small', () => {
  expect(statSync(TARBALL).size).toBeLessThan(3_000_000);
});

test('it holds one other package, with its licence', () => {
  const packages = files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  expect([...new Set(packages)].sort()).toEqual(['node_modules/re2js']);
  for (const path of new Set(packages)) expect(readdirSync(join(folder, path)).join()).toMatch(/licen[cs]e/i);
});

const IN_SIDECAR = ['bcryptjs', 're2js', 'yaml'];
const IN_COMMAND = ['@kubernetes/client-node', 'js-yaml', 're2js', 'yaml'];

test.each([
  ['sidecar.js', IN_SIDECAR],
  ['sidecar.js.br', IN_SIDECAR],
  ['cli.js', IN_COMMAND],
  ['NOTICES.txt', [...IN_SIDECAR, ...IN_COMMAND]],
])('bundles/%s carries the whole licence of each package in it', (file, packages) => {
  const words = (text: Buffer) =>
    text
      .toString()
      .replace(/[^A-Za-z]+/g, ' ')
      .trim();
  const bytes = read(`bundles/${file}`);
  const bundle = words(file.endsWith('.br') ? brotliDecompressSync(bytes) : bytes);
  const licenceOf = (name: string) => {
    const installed = join(ROOT, 'node_modules', name);
    return words(
      readFileSync(
        join(
          installed,
          readdirSync(installed).find((entry) => /^licen[cs]e/i.test(entry))!,
        ),
      ),
    );
  };
  expect(packages.filter((name) => !bundle.includes(licenceOf(name)))).toEqual([]);
});

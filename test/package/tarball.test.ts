import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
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
    /^(\.jsii|LICENSE|README\.md|package\.json|bundles\/[^./][^/]*|build\/.*\.(js|d\.ts)|node_modules\/.*)$/;
  expect(files.filter((file) => !wanted.test(file) || /^build\/lib\/(kube|controller|cli)\//.test(file))).toEqual([]);
  expect(files).toEqual(expect.arrayContaining(['.jsii', 'LICENSE', 'bundles/Dockerfile', 'bundles/sidecar.js']));
});

test('it stays small', () => {
  expect(statSync(TARBALL).size).toBeLessThan(3_000_000);
});

test('it holds two other packages, each with its licence', () => {
  const packages = files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  expect([...new Set(packages)].sort()).toEqual(['node_modules/@sinclair/typebox', 'node_modules/re2js']);
  for (const path of new Set(packages)) expect(readdirSync(join(folder, path)).join()).toMatch(/licen[cs]e/i);
});

test.each(['@kubernetes/client-node', '@sinclair/typebox', 're2js'])(
  'each bundle carries the licence of %s',
  (name) => {
    const installed = join(ROOT, 'node_modules', name);
    const file = readdirSync(installed).find((entry) => /^licen[cs]e/i.test(entry))!;
    const words = (text: string | Buffer) => text.toString().replace(/[^A-Za-z]+/g, ' ');
    const licence = words(readFileSync(join(installed, file))).trim();
    const bundles = {
      sidecar: read('bundles/sidecar.js'),
      'sidecar in ConfigMaps': brotliDecompressSync(read('bundles/sidecar.js.br')),
      command: read('bundles/cli.js'),
      notices: read('bundles/NOTICES.txt'),
    };
    expect(Object.entries(bundles).flatMap(([bundle, text]) => (words(text).includes(licence) ? [] : bundle))).toEqual(
      [],
    );
  },
);

import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MonitoringProject, type MonitoringProjectOptions } from '../../template/src';

const json = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

let outdir: string;
beforeEach(() => {
  outdir = mkdtempSync(join(tmpdir(), 'template-'));
  process.env.PROJEN_DISABLE_POST = 'true';
});
afterEach(() => rmSync(outdir, { recursive: true }));

function create(options: Partial<MonitoringProjectOptions> = {}): any {
  new MonitoringProject({ name: 'web', outdir, ...options }).synth();
  return json(join(outdir, 'package.json'));
}

test("a new repo depends on the library at the template's version, and on exactly its peers", () => {
  const { version } = json(join(__dirname, '../../template/package.json'));
  const { peerDependencies } = json(join(__dirname, '../../package.json'));
  expect(create().dependencies).toEqual({ ...peerDependencies, 'cdk8s-prometheus': `^${version}` });
});

test("the user's versions win", () => {
  const url = 'git+https://example.com/cdk8s-prometheus.git#v1';
  expect(create({ libraryVersion: url, deps: ['cdk8s@2.71.0'], devDeps: ['cdk8s-cli@2.208.0'] })).toMatchObject({
    dependencies: { cdk8s: '2.71.0', 'cdk8s-prometheus': url },
    devDependencies: { 'cdk8s-cli': '2.208.0' },
  });
});

test('the samples follow srcdir, and can be turned off', () => {
  create({ srcdir: 'charts', sampleCode: false });
  expect(readdirSync(outdir)).not.toContain('charts');
  create({ srcdir: 'charts' });
  expect(readFileSync(join(outdir, 'cdk8s.yaml'), 'utf8')).toContain('app: npx tsx charts/main.ts');
  expect(readFileSync(join(outdir, 'test/web.test.ts'), 'utf8')).toContain("from '../charts/web'");
});

import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { settingsOf } from '../support/settings';
import { exampleOutput, newFolder, synth } from './support/folders';
import { attempt, ROOT, succeed, tool } from './support/programs';

const PYTHON = 'venv/bin/python';
let app: string;

beforeAll(async () => {
  app = newFolder('python');
  cpSync(join(__dirname, 'apps'), app, { recursive: true });
  const packages = newFolder('python-packages');
  await Promise.all([
    succeed(ROOT, [tool('jsii-pacmak'), '--target', 'python', '--outdir', packages], { ALREADY_BUILT: 'true' }),
    succeed(app, ['python3', '-m', 'venv', 'venv']),
  ]);
  const wheel = readdirSync(join(packages, 'python')).find((file) => file.endsWith('.whl'))!;
  await succeed(app, [PYTHON, '-m', 'pip', 'install', '--no-compile', join(packages, 'python', wheel)]);
});

test.each(['quickstart', 'stack'])(
  'the %s example in Python gives the bytes that it gives in TypeScript',
  async (name) => {
    const expected = await exampleOutput(name);
    expect(Object.values(expected).join()).toContain('kind: StatefulSet');
    expect(await synth(app, `${PYTHON} ${name}.py`)).toEqual(expected);
  },
);

test('a monitor that is embedded after the Prometheus was made reaches its settings', async () => {
  const { 'shop.k8s.yaml': text } = await synth(app, `${PYTHON} monitor.py metrics`);
  const manifests = parseAllDocuments(text).map((document) => document.toJS());
  expect(manifests.filter(({ kind }) => kind === 'ServiceMonitor')).toHaveLength(1);
  expect(settingsOf(manifests, 'prometheus-main').config.embedded).toContainEqual(
    expect.objectContaining({ metadata: expect.objectContaining({ name: 'embedded', namespace: 'shop' }) }),
  );
});

test('a wrong port is a finding, and fails the synth', async () => {
  const { code, stdout, stderr } = await attempt(app, [PYTHON, 'monitor.py', 'metric']);
  expect(stdout).toMatch(/^ERROR [a-z-]+ shop\/embedded endpoints\[0\]\.port$/m);
  expect(stderr).toContain('shop/embedded: endpoints[0].port: Service shop/web has no port "metric"');
  expect(code).toBe(1);
  expect(existsSync(join(app, 'dist/shop.k8s.yaml'))).toBe(false);
});

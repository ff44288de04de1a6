import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as cdk8s from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import ts from 'typescript';
import * as lib from '../../../lib';
import { command } from '../../support/command';
import { settingsOf } from '../../support/settings';

const ROOT = join(__dirname, '../../..');

/** Runs `migrate` on a text, or on values. */
export async function migrate(input: string | object, ...flags: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'migrate-'));
  const file = join(folder, 'values.yaml');
  writeFileSync(file, typeof input === 'string' ? input : JSON.stringify(input));
  try {
    const { code, out, err } = await command('migrate', file, '--format=json', ...flags);
    return { code, out, err, ...(code === 0 && JSON.parse(out)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Runs a generated program, and gives its manifests. */
export function synthesize(program: string, env: object = {}): any[] {
  const outdir = mkdtempSync(join(tmpdir(), 'synth-'));
  let manifests: any[] = [];
  class App extends cdk8s.App {
    constructor() {
      super({ outdir });
    }
    override synth() {
      super.synth();
      manifests = cdk8s.Yaml.load(join(outdir, 'monitoring.k8s.yaml'));
    }
  }
  const modules: Record<string, object> = { cdk8s: { ...cdk8s, App }, 'cdk8s-plus-28': kplus, 'cdk8s-prometheus': lib };
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  const { outputText } = ts.transpileModule(program, { compilerOptions });
  try {
    new Function('require', 'exports', 'process', outputText)((name: string) => modules[name], {}, { env });
    return JSON.parse(JSON.stringify(manifests));
  } finally {
    rmSync(outdir, { recursive: true });
  }
}

export const FLAGS = ['--release', 'mon', '-n', 'obs'];
export const PROMETHEUS = 'prometheus-mon-kube-prometheus-stack-prometheus';
/** Every program that `moved` has made in this file of tests. */
export const programs: Record<string, string> = {};

/** Migrates, and synthesizes the result. */
export async function moved(input: string | object, flags = FLAGS, env = {}) {
  const result = await migrate(input, ...flags);
  expect(result.code === 0 || result.err).toBe(true);
  programs[`program-${Object.keys(programs).length}`] = result.program;
  const manifests = synthesize(result.program, env);
  const find = (kind: string, name: string) =>
    manifests.find((one) => one.kind === kind && one.metadata.name.includes(name));
  const missed = result.keys.filter(({ outcome }: any) => outcome === 'not-translated').map(({ path }: any) => path);
  return { ...result, manifests, find, missed, config: () => settingsOf(manifests, PROMETHEUS).config };
}
export const spec = (prometheusSpec: object) => ({ prometheus: { prometheusSpec } });

/** What the compiler says of these programs, under the project's strict options. */
export function typeErrors(programs: Record<string, string>): string {
  const files = new Map(Object.entries(programs).map(([name, text]) => [join(ROOT, `${name}.ts`), text]));
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.source.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => files.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...files.keys()], options, host);
  const errors = [...files.keys()].flatMap((file) => {
    const source = program.getSourceFile(file);
    return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
  });
  return ts.formatDiagnostics(errors, host);
}

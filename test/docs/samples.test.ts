// Type-checks each `ts` block of the manual against the library. A block needs no imports, and may use CONTEXT.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

const ROOT = join(__dirname, '../..');
const PAGES = ['README.md', 'template/README.md', ...readdirSync(join(ROOT, 'docs')).map((page) => `docs/${page}`)];

/** What a reader takes to exist already. */
const CONTEXT: Record<string, string> = {
  app: 'import("cdk8s").App',
  chart: 'import("cdk8s").Chart',
  deployment: 'import("cdk8s-plus-28").Deployment',
  service: 'import("cdk8s-plus-28").Service',
  secret: 'import("cdk8s-plus-28").Secret',
  prometheus: 'import("cdk8s-prometheus").Prometheus',
  main: 'import("cdk8s-prometheus").IPrometheus',
  monitor: 'import("cdk8s-prometheus").ServiceMonitor',
  alertmanager: 'import("cdk8s-prometheus").Alertmanager',
};

const valuesOf = (module: object) => Object.keys(module).filter((name) => /^[A-Za-z]/.test(name) && name !== 'default');

async function preamble(code: string): Promise<string> {
  const declared = (name: string) =>
    new RegExp(`(import [^;]*\\b${name}\\b[^;]* from|^(const|let|class) ${name}\\b)`, 'm').test(code);
  const sources: Record<string, string[]> = {
    'cdk8s-prometheus': valuesOf(await import('../../lib')),
    cdk8s: valuesOf(await import('cdk8s')),
    'cdk8s-plus-28': ['k8s'],
    'node:fs': ['readFileSync', 'writeFileSync'],
  };
  const imports = Object.entries(sources).map(
    ([from, names]) => `import { ${names.filter((name) => !declared(name))} } from '${from}';`,
  );
  const context = Object.entries(CONTEXT).flatMap(([name, type]) =>
    declared(name) ? [] : `declare const ${name}: ${type};`,
  );
  return [...imports, declared('kplus') ? '' : "import * as kplus from 'cdk8s-plus-28';", ...context].join(' ');
}

test('every TypeScript sample compiles', async () => {
  const samples = new Map<string, string>();
  for (const page of PAGES.filter((file) => file.endsWith('.md') && ts.sys.fileExists(join(ROOT, file)))) {
    const text = readFileSync(join(ROOT, page), 'utf8');
    for (const { 1: code, index } of text.matchAll(/^ *```(?:ts|typescript)\n([\s\S]*?)^ *```/gm)) {
      // The padding makes the compiler's line numbers those of the page.
      const linesBefore = text.slice(0, index).split('\n').length;
      samples.set(join(ROOT, `${page}.${linesBefore}.ts`), `${await preamble(code)}${'\n'.repeat(linesBefore)}${code}`);
    }
  }
  expect(samples.size).toBeGreaterThan(10);

  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.source.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  Object.assign(options, { noUnusedLocals: false, types: ['node', 'jest'] });
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => samples.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...samples.keys()], options, host);
  const errors = [...samples.keys()].flatMap((file) => {
    const source = program.getSourceFile(file);
    return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
  });
  expect(ts.formatDiagnostics(errors, host)).toBe('');
});

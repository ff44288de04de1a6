import { FLUX_SUBSTITUTE } from '../../formats/delivery-tools';
import { showValue } from '../../formats/json';
import { isDnsLabel, isDnsSubdomain } from '../../formats/names';
import { parseArguments } from '../arguments';
import { readFiles } from '../input';
import { CommandError, type Io } from '../io';
import { counted } from '../report';
import { call, code, comment, Printer, unlessEmpty } from './code';
import { type Outcome, outcomesOf, pathsByReason } from './leftovers';
import { Migration } from './migration';
import { labelsOf } from './pods';
import { CHART, type Source, sourceOf } from './source';
import { stackProps } from './stack';

const DEFAULT_NAMESPACE = 'monitoring';
const MODULES: Readonly<Record<string, RegExp>> = {
  cdk8s: /^(ApiObject|App|Chart|Duration|Size)$/,
  'cdk8s-plus-28': /^k8s$/,
  'cdk8s-prometheus': /^(?!(ApiObject|App|Chart|Duration|Size)$)[A-Z]/,
};
const VARIABLE_FUNCTION = `/** What Flux put in the place of \${NAME}. A default also replaces an empty value. */
function variable(name: string, otherwise?: string): string {
  const value = process.env[name] || (otherwise ?? process.env[name]);
  if (value === undefined) throw new Error(\`Set the environment variable \${name}\`);
  return value;
}
`;

/** `cdk8s-prometheus migrate`. */
export async function migrateCommand(args: readonly string[], io: Io): Promise<number> {
  const parsed = parseArguments(args, {
    ownFlags: ['release'],
    formats: ['text', 'json'],
    without: ['prometheus-version'],
  });
  const source = sourceOf(await readFiles(parsed.paths, io, parsed), parsed.own.release);
  const release = parsed.own.release ?? source.release;
  const namespace = parsed.hasNamespace ? parsed.namespace : source.namespace;
  if (release !== undefined && !isDnsSubdomain(release))
    throw new CommandError(
      `${showValue(release)} is not the name of a release; give --release, as \`helm list -A\` shows it`,
    );
  if (namespace !== undefined && !isDnsLabel(namespace))
    throw new CommandError(`${showValue(namespace)} is not the name of a namespace; give --namespace`);

  const migration = new Migration(source.values, release ?? CHART, namespace ?? DEFAULT_NAMESPACE);
  if (!release)
    migration.steps.push(
      `The release is assumed to be ${CHART}. If it is not, give --release: the PersistentVolumeClaims are named after it.`,
    );
  if (!namespace)
    migration.steps.push(
      `The namespace is assumed to be ${DEFAULT_NAMESPACE}. If it is not, give --namespace: the PersistentVolumeClaims are there.`,
    );
  const body = programOf(migration, source);
  const outcomes = outcomesOf(migration.values);
  const notes = notesOf(migration, source, outcomes)
    .map((line) => comment(line, '    '))
    .join('');
  const program = `${notes}\n${body}`;
  io.err(notes.replace(/^\/\/ ?/gm, ''));
  const keys = outcomes.map(({ key, outcome, reason }) => ({ path: key.path, outcome, reason }));
  const { secrets, steps } = migration;
  io.out(parsed.format === 'json' ? `${JSON.stringify({ program, steps, secrets, keys }, undefined, 2)}\n` : program);
  return 0;
}

function programOf(migration: Migration, { hasVariables = false }: Source): string {
  const printer = new Printer(hasVariables);
  const labels = labelsOf(migration.values.at('commonLabels'));
  const props = stackProps(migration);
  const assign = (name: string, value: unknown): string =>
    `const ${name} = ${printer.print(value, '', name.length + 9)};\n`;
  const others = migration.statements.map(
    ({ code: statement, remark }) => `${remark ? comment(remark) : ''}${printer.print(statement)};\n`,
  );
  const stack = call('new MonitoringStack', code('chart'), 'stack', props);
  const body = [
    assign('app', call('new App')) +
      assign(
        'chart',
        call('new Chart', code('app'), 'monitoring', { namespace: migration.namespace, labels: unlessEmpty(labels) }),
      ),
    printer.names.has('stack') ? assign('stack', stack) : `${printer.print(stack)};\n`,
    ...others,
    'app.synth();\n',
  ];
  const imports = Object.entries(MODULES).map(([module, pattern]) => {
    const names = [...printer.names].filter((name) => pattern.test(name)).sort();
    const list =
      names.join(', ').length > 85 ? `\n${names.map((name) => `  ${name},\n`).join('')}` : ` ${names.join(', ')} `;
    return names.length > 0 ? `import {${list}} from '${module}';\n` : '';
  });
  if (printer.unreplaced.size > 0)
    migration.steps.push(
      `These stay as text: ${[...printer.unreplaced].sort().join(', ')}. If Flux substituted one, write out its value.`,
    );
  if (printer.hasUnescaped)
    migration.steps.push(
      `Each $$ became $, as in Flux's postBuild. If your Kustomization has no postBuild, annotate the HelmRelease with ${FLUX_SUBSTITUTE}: disabled, and run migrate again.`,
    );
  if (printer.variables.size === 0) return [imports.join(''), ...body].join('\n');
  const variables = [...printer.variables].map(([given, name]) =>
    given === name ? name : `${name} (the result of \${${given}})`,
  );
  migration.steps.push(
    `Before you synthesize, set the variables that Flux substituted as environment variables: ${variables.sort().join(', ')}.`,
  );
  return [imports.join(''), VARIABLE_FUNCTION, ...body].join('\n');
}

function notesOf(
  { release, releaseNamespace, steps, secrets }: Migration,
  { gaps }: Source,
  outcomes: readonly Outcome[],
): string[] {
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ['', title, ...lines.map((line) => `- ${line}`)] : [];
  const listed = (outcome: Outcome['outcome']): string[] =>
    [...pathsByReason(outcomes, outcome)].map(([reason, paths]) => `${paths.join(', ')}: ${reason}`);
  const translated = outcomes.filter(({ outcome }) => outcome === 'translated').length;
  return [
    `The release ${releaseNamespace}/${release} of ${CHART}: ${translated} of ${counted(outcomes.length, 'value')} translated.`,
    ...section('Before you remove the chart:', [
      ...steps,
      ...secrets.map(
        ({ namespace, name, key, content }) => `Give the Secret ${namespace}/${name} the key ${key}, with ${content}.`,
      ),
    ]),
    ...section('Not translated:', [...gaps, ...listed('not-translated')]),
    ...section('Not needed:', listed('not-needed')),
  ];
}

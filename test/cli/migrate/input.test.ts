import { FLAGS, migrate, moved, programs, spec, synthesize, typeErrors } from './support';

const values = spec({ retention: '3d' });
const flux = (fields: object, metadata = {}) => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: 'mon', namespace: 'obs', ...metadata },
  spec: { chart: { spec: { chart: 'kube-prometheus-stack' } }, ...fields },
});
const argo = (helm: object) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'app' },
  spec: {
    destination: { namespace: 'obs' },
    sources: [{ ref: 'values' }, { chart: 'kube-prometheus-stack', helm: { releaseName: 'mon', ...helm } }],
  },
});
const stream = (...documents: object[]) => documents.map((one) => JSON.stringify(one)).join('\n---\n');
const holder = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'v' },
  data: { 'values.yaml': JSON.stringify(values) },
};

test.each<[string, string | object, string[]]>([
  ['helm get values', 'USER-SUPPLIED VALUES:\nprometheus:\n  prometheusSpec:\n    retention: 3d\n', FLAGS],
  ['a wrapping chart', { 'kube-prometheus-stack': values }, FLAGS],
  ['two files', stream(spec({ retention: '1d' }), values), FLAGS],
  ['a HelmRelease', flux({ values }), []],
  [
    'a HelmRelease with a target',
    flux({ values, targetNamespace: 'obs', releaseName: 'mon' }, { namespace: 'flux' }),
    [],
  ],
  ['a HelmRelease with its ConfigMap', stream(holder, flux({ valuesFrom: [{ kind: 'ConfigMap', name: 'v' }] })), []],
  ['valuesObject', argo({ valuesObject: values, values: 'nameOverride: ignored' }), []],
  ['values as text', argo({ values: JSON.stringify(values) }), []],
  ['parameters', argo({ parameters: [{ name: 'prometheus.prometheusSpec.retention', value: '3d' }] }), []],
])('%s gives the same app', async (_, input, flags) => {
  const body = ({ program }: any) => program.slice(program.indexOf('import '));
  expect(body(await migrate(input, ...flags))).toBe(body(await migrate(values, ...FLAGS)));
});

test('Flux puts the target namespace in the name of the release', async () => {
  expect((await migrate(flux({ targetNamespace: 'other' }))).err).toContain('The release other/other-mon ');
});

test('what it must assume, or cannot see, is said', async () => {
  expect((await migrate('USER-SUPPLIED VALUES:\nnull\n')).err).toMatch(/give --release[^]*give --namespace/);
  expect((await migrate(flux({ valuesFrom: [{ kind: 'Secret', name: 's' }] }))).err).toContain('from the Secret s');
  expect((await migrate(argo({ valueFiles: ['$values/a.yaml'] }))).err).toContain('names $values/a.yaml');
  expect((await migrate('nameOverride: a\nnameOverride: b\n')).err).toContain('nameOverride is given more than once');
});

test("Flux's variables are read at synth, and only in a HelmRelease", async () => {
  const labelled = spec({ externalLabels: { a: '${SITE}-${ZONE:=z}', b: '$${SITE}' } });
  const { config, program } = await moved(flux({ values: labelled }), [], { SITE: 'x' });
  expect(config().scraper.spec.externalLabels).toEqual({ a: 'x-z', b: '${SITE}' });
  expect(() => synthesize(program)).toThrow('Set the environment variable SITE');
  expect((await migrate(labelled)).program).not.toContain('variable(');
});

test('an edited variable is one of its own, and one in lower case is reported', async () => {
  const externalLabels = { a: '${TAG#v}', b: '${TAG/./-}', c: '${TAG#v}', d: '${site}', e: '$${other} ${1}' };
  const env = { TAG_EDITED: '1.2', TAG_EDITED_: 'v1-2' };
  const { config, steps } = await moved(flux({ values: spec({ externalLabels }) }), [], env);
  expect(config().scraper.spec.externalLabels).toEqual({
    a: '1.2',
    b: 'v1-2',
    c: '1.2',
    d: '${site}',
    e: '${other} ${1}',
  });
  expect(steps).toEqual([
    expect.stringContaining('These stay as text: ${site}. If'),
    expect.stringContaining('Each $$ became $'),
    expect.stringContaining('TAG_EDITED (the result of ${TAG#v}), TAG_EDITED_ (the result of ${TAG/./-}).'),
  ]);
});

test('a length, a nested default, a key and $$ are read as Flux reads them', async () => {
  const externalLabels = { a: '${#TAG}', b: '${SITE:=x-${ZONE}}', c: '${EMPTY:=e}', d: '$$1 $$$$', '${KEY}': 'k' };
  const env = { TAG_EDITED: '4', SITE_EDITED: 'x-z', EMPTY: '', KEY: 'region' };
  const { config, steps } = await moved(flux({ values: spec({ externalLabels }) }), [], env);
  expect(config().scraper.spec.externalLabels).toEqual({ a: '4', b: 'x-z', c: 'e', d: '$1 $$', region: 'k' });
  expect(steps).toEqual([
    expect.stringContaining('Each $$ became $'),
    expect.stringContaining('SITE_EDITED (the result of ${SITE:=x-${ZONE}}), TAG_EDITED (the result of ${#TAG}).'),
  ]);
});

test('a variable that is nested too deeply to read is reported', async () => {
  const { steps } = await migrate(flux({ values: spec({ externalLabels: { a: '${A:=${B:=${C}}}' } }) }));
  expect(steps[0]).toContain('These stay as text: ${A}.');
});

test('a HelmRelease that turns substitution off keeps its text', async () => {
  const annotations = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' };
  const { program, steps } = await migrate(
    flux({ values: spec({ externalLabels: { a: '$$1 ${A}' } }) }, { annotations }),
  );
  expect([program, steps]).toEqual([expect.stringContaining("a: '$$1 ${A}'"), []]);
});

test.each<[string | object, RegExp]>([
  ['', /there are no values/],
  ['- a\n', /values.yaml:1: this is not a map/],
  ['a: [\n', /values.yaml:\d: /],
  [flux({ chart: { spec: { chart: 'loki' } } }), /no HelmRelease or Application of kube-prometheus-stack/],
  [stream(flux({}), flux({}, { name: 'two' })), /the releases mon, two; choose one with --release/],
  [argo({ values: 'password: "hunter2' }), /^(?![^]*hunter2)[^]*helm.values is not a map/],
])('%j is refused', async (input, message) => {
  expect(await migrate(input)).toEqual({ code: 2, out: '', err: expect.stringMatching(message) });
});

test('every program of this file type-checks', () => expect(typeErrors(programs)).toBe(''));

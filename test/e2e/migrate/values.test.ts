// Helm is the judge of names: the chart's own test values, and any others in the folder CHART_VALUES.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { migrate, synthesize, typeErrors } from '../../cli/migrate/support';
import { diff } from '../../support/command';
import { describeGiven, optionalVariable, run } from '../harness';

const others = optionalVariable('CHART_VALUES', 'public values files');
const documentsOf = (text: string): any[] =>
  parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'silent' }).flatMap((one) => one.toJS() ?? []);

/** What Flux might fill in. */
const valueOf = (name: string) =>
  /ADDR|IP/.test(name) ? '192.0.2.1' : /VERSION/.test(name) ? '0.42.4' : 'example.com';
const env = new Proxy({}, { get: (_, name) => valueOf(String(name)) });

/** Each claim of the first replica with its subPath, by the names of Kubernetes and the operator. */
function claimsOf(manifests: any[]): string[] {
  const claims = manifests.flatMap(({ kind, metadata: { name, namespace }, spec }) => {
    const prefix = { Prometheus: 'prometheus', PrometheusAgent: 'prom-agent', Alertmanager: 'alertmanager' }[
      kind as string
    ];
    const template = prefix && spec.storage?.volumeClaimTemplate;
    if (template) return `${namespace}/${template.metadata?.name ?? `${prefix}-${name}-db`}-${prefix}-${name}-0`;
    if (kind !== 'StatefulSet' && kind !== 'Deployment') return [];
    return [
      ...(spec.volumeClaimTemplates ?? []).map((one: any) => `${one.metadata.name}-${name}-0`),
      ...(spec.template.spec.volumes ?? []).flatMap((one: any) => one.persistentVolumeClaim?.claimName ?? []),
    ].map((claim) => `${namespace}/${claim}`);
  });
  return claims.sort();
}

describeGiven('KUBE_PROMETHEUS_STACK_CHART', 'migrate, beside helm template', () => {
  const chart = process.env.KUBE_PROMETHEUS_STACK_CHART!;
  const yamlIn = (folder: string) =>
    readdirSync(folder).flatMap((file) => (file.endsWith('.yaml') ? join(folder, file) : []));
  const files = [join(chart, 'values.yaml'), ...yamlIn(join(chart, 'ci')), ...(others ? yamlIn(others) : [])];
  const programs: Record<string, string> = {};

  async function compare(name: string, text: string, release: string) {
    const flags = ['--release', release, '-n', 'observability'];
    const { program, err } = await migrate(text, ...flags);
    programs[name.replace(/\W/g, '-')] = program ?? err;
    const ours = synthesize(program, env);
    const documents = documentsOf(text);
    const flux = documents.find(({ kind }) => kind === 'HelmRelease');
    const values = flux ? (flux.spec.values ?? {}) : (documents[0]['kube-prometheus-stack'] ?? documents[0]);
    const helm = ['template', release, chart, '-n', 'observability', '--kube-version=1.34.0', '-f', '-'];
    const rendered = await run(
      'helm',
      [
        ...helm,
        '--set=defaultRules.create=false,grafana.defaultDashboardsEnabled=false,grafana.assertNoLeakedSecrets=false',
      ],
      JSON.stringify(values),
    );
    expect(rendered).toMatchObject({ code: 0 });
    const theirs = documentsOf(rendered.stdout).flatMap((one) => one.items ?? one);
    expect(claimsOf(ours)).toEqual(claimsOf(theirs));
    const instances = theirs.filter(({ kind }) => /^(Prometheus(Agent)?|Alertmanager)$/.test(kind));
    expect((await diff(instances, ours)).filter(({ code }) => code === 'volume-lost')).toEqual([]);
    return claimsOf(ours);
  }

  test.each(files.map((file) => [basename(file), file]))(
    '%s synthesizes, with the claims of the chart',
    async (name, file) => {
      await compare(name, readFileSync(file, 'utf8'), 'kube-prometheus-stack');
    },
  );

  const storage = (metadata = {}) => ({
    volumeClaimTemplate: { metadata, spec: { resources: { requests: { storage: '1Gi' } } } },
  });
  const stored = (metadata = {}) => ({
    prometheus: { prometheusSpec: { storageSpec: storage(metadata) } },
    alertmanager: { alertmanagerSpec: { storage: { ...storage(metadata), disableMountSubPath: true } } },
    grafana: { persistence: { enabled: true } },
  });
  test.each<[string, object]>([
    ['prometheus', stored()],
    ['a-release-of-25-characters', stored({ name: 'data' })],
    ['grafana-and-more', { ...stored(), nameOverride: 'more', namespaceOverride: 'elsewhere' }],
    ['clean', { ...stored(), fullnameOverride: 'prometheus', cleanPrometheusOperatorObjectNames: true }],
    ['sets', { ...stored(), grafana: { persistence: { enabled: true, type: 'statefulset' } } }],
  ])('the release %s keeps its three claims', async (release, values) => {
    expect(await compare(release, JSON.stringify(values), release)).toHaveLength(3);
  });

  test('every program type-checks', () => expect(typeErrors(programs)).toBe(''));
});

// The rules, monitors and other objects that the values hold whole.
import { compileObject, createContext, defaultScraper } from '../../compiler';
import { asText, isJsonObject, type JsonObject, mapAt } from '../../formats/json';
import { apiVersionOf } from '../../schema/kinds';
import { isMonitoringManifest } from '../../schema/validate';
import { readYaml } from '../input';
import { code } from './code';
import { HOLDS_CREDENTIAL, map, plain, text, textMap } from './conversions';
import { holdsCredential } from './credentials';
import { eachOf, giveUp, type Key } from './key';
import type { Migration } from './migration';

/** What would fail the synth. The path says where, since the message might quote a value. */
function refuseFaults(manifest: JsonObject): void {
  if (!isMonitoringManifest(manifest)) return;
  const { diagnostics } = compileObject(manifest, createContext(defaultScraper()), { checkOnly: true });
  const fault = diagnostics.find(({ severity }) => severity === 'error');
  if (fault) giveUp(`Prometheus would not load it, because of an error in ${fault.path} [${fault.code}]; fix that`);
}

export function addObjects(migration: Migration, isAgent: boolean): void {
  const { values } = migration;
  const [byName, listed] = [values.at('additionalPrometheusRulesMap'), values.at('additionalPrometheusRules')];
  if (byName.isSet) listed.notNeeded('the chart ignores it beside additionalPrometheusRulesMap');
  eachOf((byName.isSet ? byName : listed).entries, (rules) => {
    if (isAgent) giveUp('an agent evaluates no rules');
    addRules(migration, rules, byName.isSet ? rules.name : (rules.at('name').take(text) ?? giveUp('it has no name')));
  });
  for (const kind of ['ServiceMonitor', 'PodMonitor'] as const) {
    eachOf(values.at('prometheus', `additional${kind}s`).entries, (monitor) => {
      const { name, additionalLabels = {}, ...spec } = map(monitor.value);
      const metadata = { name: text(name), labels: { release: migration.release, ...textMap(additionalLabels) } };
      addManifest(migration, monitor, { apiVersion: apiVersionOf(kind), kind, metadata, spec });
    });
  }
  const lists = [values.at('extraManifests'), values.at('grafana', 'extraObjects')];
  eachOf(
    lists.flatMap((list) => list.entries),
    (key) => {
      const manifest = typeof key.value === 'string' ? readYaml(plain(key.value)) : key.value;
      if (!isJsonObject(manifest) || !asText(manifest.kind) || !asText(manifest.apiVersion))
        giveUp('it is not a Kubernetes object');
      if (manifest.kind === 'Secret') giveUp('it is a Secret, which is never printed; create it yourself');
      if (manifest.kind === 'Namespace') giveUp('the program leaves Namespaces alone; create it yourself');
      addManifest(migration, key, map(manifest));
    },
  );
}

function addManifest(migration: Migration, key: Key, manifest: JsonObject): void {
  refuseFaults(manifest);
  const { name } = mapAt(manifest, 'metadata');
  migration.add('ApiObject', `${String(manifest.kind).toLowerCase()}-${text(name)}`, manifest);
  key.translated();
}

function addRules(migration: Migration, rules: Key, suffix: string): void {
  const name = migration.objectName(suffix);
  // Labels and annotations of alerts have names such as `secret`, and are no credentials for that.
  const groups = plain(rules.at('groups').value);
  if (stringsIn(groups).some((one) => holdsCredential(one))) giveUp(HOLDS_CREDENTIAL);
  refuseFaults({
    apiVersion: apiVersionOf('PrometheusRule'),
    kind: 'PrometheusRule',
    metadata: { name },
    spec: { groups },
  });
  rules.at('groups').translated();
  const labels = rules.at('additionalLabels').take(textMap);
  migration.add('PrometheusRule', suffix, { name, labels, scrapedBy: [code('stack.scraper')], rawGroups: groups });
}

function stringsIn(value: unknown): string[] {
  return typeof value === 'string'
    ? [value]
    : Object.values(value && typeof value === 'object' ? value : {}).flatMap(stringsIn);
}

import type { Problem } from '../model/diagnostic';
import { isJsonObject } from '../model/json';
import { type PrometheusSpec, prometheusSpec } from '../model/prometheus-spec';
import { clean } from '../model/schema/clean';
import type { Scraper, ScraperKind } from '../model/scraper';
import { identify } from '../model/validate';
import { SELECTOR_FIELDS } from './selection';

/** Selects and trusts everything, for input that comes without a Prometheus. */
export function defaultScraper(version?: string): Scraper {
  const selectors = Object.fromEntries(
    Object.values(SELECTOR_FIELDS)
      .flat()
      .map((field) => [field, {}]),
  );
  const unlabelled = { prometheusExternalLabelName: '', replicaExternalLabelName: '' };
  return {
    kind: 'server',
    name: 'prometheus',
    namespace: 'default',
    spec: { ...selectors, ...unlabelled, version, serviceDiscoveryRole: 'EndpointSlice' },
    trustedNamespaces: 'all',
    assumed: true,
  };
}

/** The operator's Prometheus or PrometheusAgent. Fields that are not well formed are left out. */
export function scraperOf(manifest: unknown, defaultNamespace?: string): Scraper {
  const { kind, namespace, name } = identify(manifest, defaultNamespace);
  const { spec } = usableSpec(isJsonObject(manifest) ? manifest.spec : undefined);
  const agentKind: ScraperKind = spec.mode === 'DaemonSet' ? 'node-agent' : 'agent';
  return {
    kind: kind === 'PrometheusAgent' ? agentKind : 'server',
    name,
    namespace,
    spec,
    trustedNamespaces: spec.arbitraryFSAccessThroughSMs?.deny ? [] : 'all',
  };
}

/** Judges each field alone, so that one bad setting does not cost the others. */
export function usableSpec(input: unknown): { spec: PrometheusSpec; problems: Problem[] } {
  const fields = Object.entries(isJsonObject(input) ? input : {});
  const verdicts = fields.map(([field, value]) => clean(prometheusSpec, { [field]: value }, 'spec'));
  return {
    spec: Object.fromEntries(verdicts.flatMap(({ value }) => Object.entries(value ?? {}))),
    problems: verdicts.flatMap(({ problems }) => problems),
  };
}

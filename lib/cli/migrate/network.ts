// The chart's Services, Ingresses and HTTPRoutes.
import { asMaps, asTexts, type JsonObject } from '../../formats/json';
import { isDnsSubdomain } from '../../formats/names';
import { call, code, type Code, hasVariable, unlessEmpty } from './code';
import { count, ifTrue, listOf, map, propsOf, text, textMap, texts, unless } from './conversions';
import type { Key } from './key';
import type { Migration } from './migration';
import { given } from './pods';

export const TURNED_OFF = 'it belongs to something that is turned off';

/** A part with a web page. */
export interface Site {
  /** Its values, with `service`, `ingress` and `route`. */
  readonly part: Key;
  readonly id: string;
  /** The workload in the program, such as `stack.grafana!`. */
  readonly workload: string;
  readonly namespace: string;
  /** The chart's Service, and ours. */
  readonly serviceName: string;
  readonly ourServiceName: string;
  readonly port: number;
  readonly targetPort: number;
  readonly nodePort?: number;
  /** As the program itself is told. */
  readonly externalUrl?: string;
  readonly routePrefix?: string;
  readonly asksForPassword?: boolean;
}

/** Keeps the chart's Service. Returns the `exposure`, unless it takes plain objects to keep the Ingress and the routes. */
export function networkOf(migration: Migration, site: Site): Code | undefined {
  keepService(migration, site);
  const entrances = [site.part.at('ingress'), ...site.part.at('route').entries].filter((entrance) => {
    if (entrance.at('enabled').isOn()) return true;
    entrance.notNeeded(TURNED_OFF);
    return false;
  });
  const all = entrances.map((key) => (key.steps.at(-2) === 'route' ? routeOf(key, site) : ingressOf(key, site)));
  const exposed = all.find(({ exposure }) => exposure);
  for (const { manifest } of all.filter((one) => one !== exposed))
    migration.add('ApiObject', `${site.id}-${String(manifest.kind).toLowerCase()}`, manifest);
  for (const { manifest } of all)
    Object.assign(manifest.metadata as object, { namespace: migration.unlessOwn(site.namespace) });
  return exposed?.exposure;
}

function keepService(migration: Migration, site: Site): void {
  const service = site.part.at('service');
  if (!service.at('enabled').isOn(true)) return service.notNeeded(TURNED_OFF);
  const type = service.at('type').take(unless('ClusterIP', text));
  const port = service.at('port').take(count) ?? site.port;
  const nodePort = service.at('nodePort').take(count) ?? site.nodePort;
  const extras = given({
    type,
    ...propsOf(service, {
      clusterIP: text,
      externalIPs: texts,
      loadBalancerIP: text,
      loadBalancerClass: text,
      loadBalancerSourceRanges: texts,
      externalTrafficPolicy: (value) => (type ? unless('Cluster', text)(value) : undefined),
      sessionAffinity: unless('None', text),
      publishNotReadyAddresses: ifTrue,
      ipFamilies: texts,
      ipFamilyPolicy: text,
    }),
  });
  const metadata = given(propsOf(service, { labels: textMap, annotations: textMap }));
  service.at('targetPort').same(site.targetPort);
  const isTaken = site.serviceName === site.ourServiceName;
  if (isTaken && port === site.targetPort && !unlessEmpty({ ...extras, ...metadata })) return;
  const name = service.at('portName').take(text) ?? 'http-web';
  const ports = [
    { name, port, targetPort: site.targetPort, nodePort: type === 'NodePort' ? nodePort : undefined },
    ...(service.at('additionalPorts').take(listOf(map)) ?? []),
  ];
  migration.add(
    'ApiObject',
    `${site.id}-service`,
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: {
        name: isTaken ? `${site.serviceName}-external` : site.serviceName,
        namespace: migration.unlessOwn(site.namespace),
        ...metadata,
      },
      spec: { ...extras, selector: code(`${site.workload}.podSelector`), ports },
    },
    "The chart's Service, for programs that know its name.",
  );
}

interface Entrance {
  readonly manifest: JsonObject;
  /** The same, where an Exposure can say it. */
  readonly exposure?: Code;
}

const trimmed = (path = ''): string => path.replace(/\/+$/, '');

/** An Exposure also tells the program its address, so the two must agree. */
function urlFor(scheme: string, hosts: readonly string[], paths: readonly string[], site: Site): string | undefined {
  const url = `${scheme}://${hosts[0]}${trimmed(paths[0])}`;
  const isOne = hosts.length === 1 && paths.length === 1 && (isDnsSubdomain(hosts[0]) || hasVariable(hosts[0]));
  const fits = trimmed(paths[0]) === trimmed(site.routePrefix) && trimmed(site.externalUrl ?? url) === url;
  return isOne && fits && !/^[\d.]+$/.test(hosts[0]) ? url : undefined;
}

function ingressOf(ingress: Key, site: Site): Entrance {
  const hosts = ingress.at('hosts').take(texts) ?? [];
  const paths = ingress.at('paths').take(texts) ?? [ingress.at('path').take(text) ?? site.routePrefix ?? '/'];
  const pathType = ingress.at('pathType').take(text) ?? 'ImplementationSpecific';
  const className = ingress.at('ingressClassName').take(text);
  const tls = ingress.at('tls').take(listOf(map));
  const metadata = propsOf(ingress, { labels: textMap, annotations: textMap });
  const backend = { service: { name: site.ourServiceName, port: { number: site.targetPort } } };
  const http = { paths: paths.map((path) => ({ path, pathType, backend })) };
  const rules = hosts.length > 0 ? hosts.map((host) => ({ host, http })) : [{ http }];
  const isSimple =
    pathType !== 'Exact' && (!tls || (tls.length === 1 && asTexts(tls[0].hosts).join() === hosts.join()));
  const url = isSimple && urlFor(tls ? 'https' : 'http', hosts, paths, site);
  const options = {
    className,
    tlsSecretName: tls?.[0].secretName,
    ...metadata,
    allowUnauthenticated: ifTrue(!site.asksForPassword),
  };
  return {
    exposure: url ? call('Exposure.ingress', url, options) : undefined,
    manifest: {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { name: site.serviceName, ...metadata },
      spec: { ingressClassName: className, tls, rules },
    },
  };
}

function routeOf(route: Key, site: Site): Entrance {
  const hostnames = route.at('hostnames').take(texts) ?? [];
  const parentRefs = route.at('parentRefs').take(listOf(map)) ?? [];
  const metadata = propsOf(route, { labels: textMap, annotations: textMap });
  const { filters, additionalRules } = propsOf(route, { filters: listOf(map), additionalRules: listOf(map) });
  const everything = [{ path: { type: 'PathPrefix', value: '/' } }];
  const matches = route.at('matches').take(listOf(map)) ?? everything;
  const apiVersion = route.at('apiVersion').take(text) ?? 'gateway.networking.k8s.io/v1';
  const kind = route.at('kind').take(text) ?? 'HTTPRoute';
  const redirects = route.at('httpsRedirect').isOn();
  const rule = redirects
    ? { filters: [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https', statusCode: 301 } }] }
    : { matches, filters, backendRefs: [{ name: site.ourServiceName, port: site.targetPort }] };

  const [
    {
      name: gateway,
      namespace: gatewayNamespace,
      sectionName: listener,
      port,
      kind: parent = 'Gateway',
    } = {} as JsonObject,
  ] = parentRefs;
  const isSimple =
    kind === 'HTTPRoute' &&
    parent === 'Gateway' &&
    parentRefs.length === 1 &&
    JSON.stringify(matches) === JSON.stringify(everything) &&
    !(filters || additionalRules || redirects || port);
  const scheme = site.externalUrl?.split(':')[0] ?? (listener === 'http' ? 'http' : 'https');
  const url = isSimple && urlFor(scheme, hostnames, ['/'], site);
  const options = {
    gateway,
    gatewayNamespace,
    listener,
    ...metadata,
    allowUnauthenticated: ifTrue(!site.asksForPassword),
  };
  return {
    exposure: url ? call('Exposure.httpRoute', url, options) : undefined,
    manifest: {
      apiVersion,
      kind,
      metadata: { name: `${site.serviceName}-${route.name.toLowerCase()}`, ...metadata },
      spec: { parentRefs, hostnames: unlessEmpty(hostnames), rules: [...asMaps(additionalRules), rule] },
    },
  };
}

import { asMaps, asText, type JsonObject, labelsAt } from '../formats/json';
import { listed } from '../formats/text';
import { formatSelector, isEmptySelector, matchesSelector } from '../schema/selectors';
import { type Issue, issue } from './definition';
import { type Inventory, type PodOwner, type Service, titleOf } from './inventory';
import { isNearMiss, nothingMatches } from './misses';
import { undeclaredPort, usesLateLabel } from './pod-targets';
import { describePorts, hasPort, portValue } from './pods';
import {
  emptiedSelector,
  type Filters,
  filtersOf,
  looksLikeNumber,
  type Outcome,
  type Scrape,
  type Search,
  SERVICE_NAME,
} from './targets';

/** Follows each endpoint of a ServiceMonitor to the Services and pods of the input. */
export function followServices(search: Search, inventory: Inventory): Outcome {
  const endpoints = asMaps(search.monitor.spec.endpoints);
  const filters = endpoints.map((endpoint) => filtersOf(endpoint, SERVICE_NAME));
  const outcome: Outcome = { problems: emptiedSelector(search, filters), scrapes: [] };
  let matched = false;
  endpoints.forEach((endpoint, index) => {
    const path = `spec.endpoints[${index}]`;
    const services = inventory.services.select(search.where, search.selector, filters[index].name);
    matched ||= services.length > 0;
    outcome.problems.push(...portProblems(endpoint, path, services, inventory));
    if (index === 0) outcome.problems.push(...withoutPods(services, inventory));
    if (filters[index].opaque) return;
    if (!search.monitor.source.problems?.length)
      outcome.problems.push(...everyPort(endpoint, path, filters[index], services));
    for (const service of services)
      outcome.scrapes.push(...scrapesOf(endpoint, path, filters[index], service, inventory));
  });
  if (!matched && endpoints.length > 0) {
    const name = filters.find((filter) => filter.name)?.name;
    outcome.problems.push(...(name ? movedAway(search, name, inventory) : noService(search, inventory)));
  }
  return outcome;
}

/** A construct looks where its Service is, unless a patch has moved the monitor. */
function movedAway({ monitor, selector }: Search, name: string, { services }: Inventory): Issue[] {
  const [service] = monitor.source.ours ? services.select(undefined, selector, name) : [];
  if (!service) return [];
  const message = `the monitor does not search the namespace of ${titleOf(service)}; set its namespace with the prop, not with a patch`;
  return [issue('selector-matches-nothing', 'spec.selector', message)];
}

/** Of the Service `kubernetes` in `default`, which every cluster has. */
const API_SERVER_LABELS = { component: 'apiserver', provider: 'kubernetes' };

function noService(search: Search, inventory: Inventory): Issue[] {
  const { services, workloads } = inventory;
  const { where, selector } = search;
  if (where?.includes('default') && selector.matchLabels && matchesSelector(selector, API_SERVER_LABELS)) return [];
  const problems = nothingMatches(search, 'Service', services, inventory);
  const [workload] = Object.keys(selector.matchLabels ?? {}).length > 0 ? workloads.select(where, selector) : [];
  if (!workload) return problems;
  const message =
    `it matches the pods of ${titleOf(workload)}, but a ServiceMonitor selects by the labels of Services; ` +
    'give a Service these labels, or use a PodMonitor';
  const isBehind = (service: Service): boolean => inventory.workloadsBehind(service).includes(workload);
  const certain = problems.length > 0 && services.select(where, {}).some(isBehind);
  return [issue('selector-matches-nothing', 'spec.selector', message, certain)];
}

/** The pods may be made elsewhere, so this speaks only where the input has others in that namespace. */
function withoutPods(services: readonly Service[], inventory: Inventory): Issue[] {
  if (services.length !== 1 || inventory.workloads.isEmpty) return [];
  const [service] = services;
  if (service.source.ours || inventory.workloadsBehind(service).length > 0) return [];
  const selector = { matchLabels: labelsAt(service.spec, 'selector') };
  if (isEmptySelector(selector) || usesLateLabel(selector) || inventory.hasController(service.namespace)) return [];
  const neighbours = inventory.workloads.select(service.namespace ? [service.namespace] : [], {});
  // Pods that have the Service's own labels and its port.
  const isCompanion = ({ labels, ports }: PodOwner): boolean =>
    Object.keys(service.labels).length > 0 &&
    matchesSelector({ matchLabels: service.labels }, labels) &&
    service.ports.some(({ target }) => hasPort(ports, target));
  const meant = neighbours.find(({ labels }) => isNearMiss(selector, labels)) ?? neighbours.find(isCompanion);
  if (!meant) return [];
  const message = `${titleOf(service)} selects ${formatSelector(selector)}, which no pod has; did you mean ${titleOf(meant)}?`;
  return [issue('selector-matches-nothing', 'spec.selector', message, false)];
}

function everyPort(endpoint: JsonObject, path: string, { port }: Filters, services: readonly Service[]): Issue[] {
  const crowded = services.find(({ ports }) => ports.length > 1);
  if (!crowded || endpoint.port || endpoint.targetPort || port) return [];
  const message = `no port is chosen, so every port is scraped; give port; ${titleOf(crowded)} has ${describePorts(crowded.ports)}`;
  return [issue('scrapes-every-port', path, message, false)];
}

function portProblems(endpoint: JsonObject, path: string, services: readonly Service[], inventory: Inventory): Issue[] {
  const port = asText(endpoint.port);
  if (services.length > 0 && services.every(({ spec }) => spec.type === 'ExternalName')) {
    const message = `${titleOf(services[0])} is of type ExternalName, so it has no endpoints; use a ScrapeConfig`;
    return [issue('no-endpoints', 'spec.selector', message)];
  }
  const chosen = services.flatMap(({ ports }) => ports.filter(({ name }) => name === port));
  if (chosen.length > 0 && chosen.every(({ udp }) => udp)) {
    const message = `that port of ${titleOf(services[0])} is UDP, and scrapes are TCP; choose the metrics port`;
    return [issue('unknown-port', `${path}.port`, message, false)];
  }
  if (port !== undefined) return namedPortProblems(port, `${path}.port`, services, inventory);
  const targetPort = portValue(endpoint.targetPort);
  if (targetPort === undefined) return [];
  const behind = services.map((service) => inventory.workloadsBehind(service));
  const known = behind.every((workloads) => workloads.length > 0) ? behind.flat() : [];

  return undeclaredPort(targetPort, `${path}.targetPort`, known, 'give the number without quotes');
}

function namedPortProblems(port: string, path: string, services: readonly Service[], inventory: Inventory): Issue[] {
  const having = services.filter(({ ports }) => hasPort(ports, port));
  if (having.length > 0) {
    const broken = having.map((service) => danglingTarget(service, port, inventory));
    return broken.every(Boolean) ? [issue('unknown-port', path, broken[0] as string)] : [];
  }
  if (services.length === 0) {
    const message = `"${port}" is read as a port name, not a port number; give the name, or use targetPort`;
    return looksLikeNumber(port) ? [issue('port-number-as-name', path, message, false)] : [];
  }
  const [first] = services;
  const subject = services.length === 1 ? `${titleOf(first)} has` : `${listed(services, titleOf)} have`;
  const offer = `${services.length === 1 ? 'it' : first.name} has ${describePorts(first.ports)}`;
  const unnamed = first.ports.some(({ name }) => !name) ? '; give that port a name' : '';
  if (!looksLikeNumber(port)) return [issue('unknown-port', path, `${subject} no port "${port}"; ${offer}${unnamed}`)];
  return [
    issue(
      'port-number-as-name',
      path,
      `"${port}" is a number, but port takes a name; ${titleOf(first)} has ${describePorts(first.ports)}${unnamed}`,
    ),
  ];
}

/** Kubernetes leaves a port out of the endpoints when it names a container port that the pod lacks. */
function danglingTarget(service: Service, portName: string, inventory: Inventory): string | undefined {
  const target = service.ports.find(({ name }) => name === portName)?.target;
  if (typeof target !== 'string') return undefined;
  const [problem] = undeclaredPort(target, '', inventory.workloadsBehind(service), "remove the Service's quotes");
  return problem && `port "${portName}" of ${titleOf(service)} has no target: ${problem.message}`;
}

function scrapesOf(
  endpoint: JsonObject,
  path: string,
  filters: Filters,
  service: Service,
  inventory: Inventory,
): Scrape[] {
  const name = asText(endpoint.port);
  const chosen = portValue(endpoint.targetPort) ?? filters.port;
  const all = chosen === undefined ? service.ports.map(({ target }) => target) : [chosen];
  const ports = name ? service.ports.filter((port) => port.name === name).map(({ target }) => target) : all;
  const workloads = inventory.workloadsBehind(service);
  return ports.flatMap((port): Scrape[] => {
    if (workloads.length === 0) return [{ path, endpoint, target: service, port }];
    return workloads.map((target) => {
      const number = target.ports.find((declared) => declared.name === port)?.number;
      return { path, endpoint, target, port: number ?? port, via: service };
    });
  });
}

import type { ObjectId } from '../../diagnostics/diagnostic';
import { formatSelector, selectorProblems } from '../../schema/selectors';
import type { PodMetricsEndpoint, PodMonitorSpec, ServiceMonitorSpec } from '../../schema/types';
import { type EndpointRole, labelUnder, META, oneTargetPerPod, relabelingsUnder } from '../discovery/endpoint-labels';
import { clusterDiscovery, endpointRole, selectorRelabelings } from '../discovery/kubernetes';
import { targetNamespaces, wantedNamespaces } from '../discovery/namespaces';
import type { FieldCursor } from '../field-cursor';
import { checkLabelName, metaName } from '../label-names';
import {
  checkRegex,
  compileRelabelings,
  copyLabel,
  drop,
  extractLabel,
  keep,
  setLabel,
  SHORTEST_LABEL_RULE,
} from '../relabeling';
import type { Config } from '../serialize';
import { JobBuilder } from './job';

type MonitorSpec = Omit<PodMonitorSpec, 'podMetricsEndpoints'>;
type Owner = 'service' | 'pod';

export const DROP_FINISHED_PODS = drop([`${META}pod_phase`], '(Failed|Succeeded)');

interface Discovery {
  readonly config: Config;
  /** The selector as relabelings, where the API server does not apply it. */
  readonly filters: Config[];
}

function discoveryOf(spec: MonitorSpec, role: EndpointRole | 'pod', jobs: JobBuilder, here: FieldCursor): Discovery {
  here.add(selectorProblems(spec.selector, here.at('selector').path));
  const byServer = spec.selectorMechanism === 'RoleSelector';
  const label = byServer ? formatSelector(spec.selector) : '';
  const search = {
    role,
    namespaces: wantedNamespaces(here.context.scraper, here.author.namespace, spec.namespaceSelector),
    selectors: label ? (role === 'pod' ? [role] : [role, 'service']).map((each) => ({ role: each, label })) : [],
    attachNode: (spec.attachMetadata ?? jobs.scrapeClass.attachMetadata)?.node,
  };
  const { scraper } = here.context;
  if (!label && scraper.kind !== 'node-agent') {
    const namespaces = targetNamespaces(scraper, here.author.namespace, spec.namespaceSelector);
    here.state.search = { role, namespaces, attachNode: search.attachNode === true, selector: spec.selector };
  }
  return {
    config: { kubernetes_sd_configs: [clusterDiscovery(search, here, here.at('namespaceSelector'))] },
    filters: byServer
      ? []
      : selectorRelabelings(spec.selector, role === 'pod' ? 'pod' : 'service', here.at('selector')),
  };
}

interface PortRules {
  readonly filter: Config[];
  readonly endpointLabel: Config[];
}

/** `nameLabel` is the meta label that `port` is compared with. A name is a regex, as under the operator. */
export function portRules(
  endpoint: Pick<PodMetricsEndpoint, 'port' | 'portNumber' | 'targetPort'>,
  nameLabel: string,
  here: FieldCursor,
): PortRules {
  const [field, ...outranked] = (['port', 'portNumber', 'targetPort'] as const).filter((name) => endpoint[name]);
  if (!field) return { filter: [], endpointLabel: [] };
  for (const other of outranked)
    here.at(other).warn('ignored-field', `${field} decides which port is scraped; remove one`);
  const port = endpoint[field];
  const containerLabel = `${META}pod_container_port_${typeof port === 'number' ? 'number' : 'name'}`;
  const shownPort = endpoint.port || endpoint.targetPort;
  return {
    filter: [keep([field === 'port' ? nameLabel : containerLabel], checkRegex(`${port}`, here.at(field)))],
    endpointLabel: shownPort ? [setLabel('endpoint', `${shownPort}`)] : [],
  };
}

export function copiedLabels(owner: Owner, keys: readonly string[] = [], here: FieldCursor): Config[] {
  here.meter.expectText(keys.length * SHORTEST_LABEL_RULE, here);
  return keys.map((key, index) => {
    checkLabelName(metaName(key), here.at(index));
    return fromOwnerLabel(owner, key, metaName(key));
  });
}

function podTargetLabels(spec: MonitorSpec, here: FieldCursor): Config[] {
  const keys = [...(spec.podTargetLabels ?? []), ...(here.context.scraper.spec.podTargetLabels ?? [])];
  return copiedLabels('pod', keys, here.at('podTargetLabels'));
}

function jobLabelRules(owner: Owner, { jobLabel }: MonitorSpec): Config[] {
  return jobLabel ? [fromOwnerLabel(owner, jobLabel, 'job')] : [];
}

function fromOwnerLabel(owner: Owner, key: string, target: string): Config {
  return extractLabel([`${META}${owner}_label_${metaName(key)}`], '(.+)', target);
}

function checkHasEndpoints(endpoints: readonly unknown[], here: FieldCursor): void {
  if (endpoints.length === 0) here.warn('no-endpoints', 'there is none, so nothing is scraped; add one with a port');
}

function identityRules(role: EndpointRole): Config[] {
  const backing = ['kind', 'name'].map((part) => labelUnder(role, `endpoint_address_target_${part}`));
  return [
    extractLabel(backing, 'Node;(.*)', 'node'),
    extractLabel(backing, 'Pod;(.*)', 'pod'),
    copyLabel(`${META}namespace`, 'namespace'),
    copyLabel(`${META}service_name`, 'service'),
    copyLabel(`${META}pod_name`, 'pod'),
    copyLabel(`${META}pod_container_name`, 'container'),
  ];
}

const IDENTITY_RULES = { endpoints: identityRules('endpoints'), endpointslice: identityRules('endpointslice') };

export function serviceMonitorJobs(spec: ServiceMonitorSpec, id: ObjectId, here: FieldCursor): Config[] {
  const jobs = new JobBuilder(spec, id, here);
  const role = endpointRole(here.context.scraper, spec.serviceDiscoveryRole);
  const { config, filters } = discoveryOf(spec, role, jobs, here);
  const chosenLabels = [
    ...copiedLabels('service', spec.targetLabels, here.at('targetLabels')),
    ...podTargetLabels(spec, here),
    copyLabel(`${META}service_name`, 'job'),
    ...jobLabelRules('service', spec),
  ];
  const classRules = jobs.classRules(role);
  checkHasEndpoints(spec.endpoints, here.at('endpoints'));

  return spec.endpoints.map((endpoint, index) => {
    const endpointCursor = here.at('endpoints', index);
    const port = portRules(endpoint, labelUnder(role, 'endpoint_port_name'), endpointCursor);
    const written = [...(jobs.scrapeClass.relabelings ?? []), ...(endpoint.relabelings ?? [])];
    return jobs.build({
      index,
      request: endpoint,
      here: endpointCursor,
      config,
      targetRules: filters.concat(
        port.filter,
        oneTargetPerPod(role, written, here),
        IDENTITY_RULES[role],
        endpoint.filterRunning === false ? [] : [DROP_FINISHED_PODS],
        chosenLabels,
        port.endpointLabel,
        classRules,
        relabelingsUnder(role, endpoint.relabelings, endpointCursor.at('relabelings')),
      ),
    });
  });
}

export function podMonitorJobs(spec: PodMonitorSpec, id: ObjectId, here: FieldCursor): Config[] {
  const jobs = new JobBuilder(spec, id, here);
  const { config, filters } = discoveryOf(spec, 'pod', jobs, here);
  const labels = [
    copyLabel(`${META}namespace`, 'namespace'),
    copyLabel(`${META}pod_container_name`, 'container'),
    copyLabel(`${META}pod_name`, 'pod'),
    ...podTargetLabels(spec, here),
    setLabel('job', `${id.namespace}/${id.name}`),
    ...jobLabelRules('pod', spec),
  ];
  const classRules = jobs.classRules();
  const { podMetricsEndpoints: endpoints = [] } = spec;
  checkHasEndpoints(endpoints, here.at('podMetricsEndpoints'));

  return endpoints.map((endpoint, index) => {
    const endpointCursor = here.at('podMetricsEndpoints', index);
    const port = portRules(endpoint, `${META}pod_container_port_name`, endpointCursor);
    return jobs.build({
      index,
      request: endpoint,
      here: endpointCursor,
      config,
      targetRules: [
        ...(endpoint.filterRunning === false ? [] : [DROP_FINISHED_PODS]),
        ...filters,
        ...port.filter,
        ...labels,
        ...port.endpointLabel,
        ...classRules,
        ...compileRelabelings(endpoint.relabelings, endpointCursor.at('relabelings')),
      ],
    });
  });
}

import { nonEmpty } from '../../core/objects';
import type { Identity } from './identity';
import { mergeContainers } from './merge';
import { resourcesOf } from './structs';
import { containerSecurityContext, placement, userContainers, userVolumes } from './template';
import type { Container, Fields } from './wire';

export interface OperatorPodPlan {
  /** The name that the operator gives the main container. */
  readonly main: string;
  readonly serviceAccount: string;
  readonly replicas: number;
  /** Used unless the user gives some. */
  readonly resources?: object;
  /** Changes to the operator's containers, which it merges by name. */
  readonly containers?: readonly Container[];
}

function additionalArgument(argument: string): Fields {
  const [name, ...value] = argument.replace(/^--?/, '').split('=');
  return { name, value: value.length > 0 ? value.join('=') : undefined };
}

/** PodOptions as the fields that the operator's Prometheus, PrometheusAgent and Alertmanager share. */
export function operatorPodFields(identity: Identity, plan: OperatorPodPlan): Fields {
  const { options } = identity;
  const secured = (names: readonly string[]): Container[] =>
    options.containerSecurityContext
      ? names.map((name) => ({ name, securityContext: containerSecurityContext(options) }))
      : [];
  const ours = mergeContainers(secured([plan.main, 'config-reloader']), plan.containers ?? []);
  const { podLabels: labels, podAnnotations: annotations } = options;
  return {
    ...placement(options, identity.selector, plan.replicas),
    version: `v${identity.version}`,
    image: identity.image,
    imagePullPolicy: options.imagePullPolicy,
    serviceAccountName: plan.serviceAccount,
    podMetadata: labels || annotations ? { labels, annotations } : undefined,
    resources: resourcesOf(options.resources) ?? plan.resources,
    additionalArgs: nonEmpty(options.extraArgs?.map(additionalArgument)),
    containers: nonEmpty(mergeContainers(ours, userContainers(options.containers))),
    initContainers: nonEmpty(
      mergeContainers(secured(['init-config-reloader']), userContainers(options.initContainers)),
    ),
    volumes: nonEmpty(userVolumes(options)),
    volumeMounts: nonEmpty(options.volumeMounts),
    secrets: nonEmpty(options.secrets),
    configMaps: nonEmpty(options.configMaps),
    dnsPolicy: options.hostNetwork ? 'ClusterFirstWithHostNet' : undefined,
    enableServiceLinks: false,
  };
}

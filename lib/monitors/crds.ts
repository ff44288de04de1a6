import { Construct } from 'constructs';
import { clusterObject } from '../core/objects';
import { allow } from '../core/rbac';
import { KINDS, MONITORING_GROUP } from '../model/kinds';
import { crdManifests } from './crds-definitions';

/** Deleting a CRD deletes every team's objects, so tools that prune are asked to leave these alone. */
const KEEP = {
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'helm.sh/resource-policy': 'keep',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};

const READ = ['get', 'list', 'watch'];
const WRITE = ['create', 'update', 'patch', 'delete', 'deletecollection'];

/** Properties for `MonitoringCrds`. */
export interface MonitoringCrdsProps {
  /**
   * Whether the built-in `admin` and `edit` roles may write monitors and rules, and `view` may read them.
   *
   * @default true
   */
  readonly aggregateRoles?: boolean;
}

/**
 * The CustomResourceDefinitions of ServiceMonitor, PodMonitor, Probe, ScrapeConfig and PrometheusRule.
 *
 * They accept whatever those of the Prometheus Operator accept. Add them once to a cluster, and not at all where an
 * operator brings its own.
 */
export class MonitoringCrds extends Construct {
  public constructor(scope: Construct, id: string, props: MonitoringCrdsProps = {}) {
    super(scope, id);
    for (const crd of crdManifests()) {
      clusterObject(this, crd.spec.names.kind, { ...crd, metadata: { ...crd.metadata, annotations: KEEP } });
    }
    if (props.aggregateRoles ?? true) {
      this.aggregateRole('edit', ['admin', 'edit'], [...READ, ...WRITE]);
      this.aggregateRole('view', ['view'], READ);
    }
  }

  private aggregateRole(id: string, into: readonly string[], verbs: readonly string[]): void {
    const labels = Object.fromEntries(into.map((role) => [`rbac.authorization.k8s.io/aggregate-to-${role}`, 'true']));
    clusterObject(this, id, {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: `cdk8s-prometheus:monitors-${id}`, labels },
      rules: [allow(verbs, MONITORING_GROUP, ...Object.values(KINDS).map(({ plural }) => plural))],
    });
  }
}

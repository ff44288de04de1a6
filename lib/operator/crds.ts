import { Construct } from 'constructs';
import { clusterObject } from '../cdk8s/objects';
import { appliedSize, MAX_APPLIED_SIZE } from '../formats/delivery-tools';
import { refuse } from '../findings/report';
import { aggregateRoles, KEEP } from '../monitors/crds';
import { checkProps } from '../props/check';
import { isAlertmanager } from '../interfaces/alertmanager';
import { versionOf } from '../workloads/pod';
import { type Crd, readCrds, releaseUrl, strippedSpec } from './crd-source';
import { minorOf, OPERATOR_VERSIONS } from './version';

const VERSION_ANNOTATION = 'operator.prometheus.io/version';

/** Properties of `PrometheusOperatorCrds`. */
export interface PrometheusOperatorCrdsProps {
  /**
   * The operator's release. CRDs in `source` that are of another minor release are refused.
   * @default - that of `source`; without one, the default of `PrometheusOperator`
   */
  readonly version?: string;
  /**
   * A URL, a file or a folder with the release's CRDs. It is read at each synth, so use a file to build without network
   * access.
   * @default - `stripped-down-crds.yaml` of the release on GitHub
   */
  readonly source?: string;
  /**
   * Whether the built-in `admin` and `edit` roles may write monitors and rules, and `view` may read them.
   * @default true
   */
  readonly aggregateRoles?: boolean;
}

/**
 * The CustomResourceDefinitions of a release of the Prometheus Operator. Their descriptions are removed, so that they
 * are small enough for plain `kubectl apply`. Use them instead of `MonitoringCrds`.
 */
export class PrometheusOperatorCrds extends Construct {
  constructor(scope: Construct, id: string, props: PrometheusOperatorCrdsProps = {}) {
    super(scope, id);
    props = checkProps(this, { type: PrometheusOperatorCrds, struct: 'PrometheusOperatorCrdsProps' }, props);
    const version = versionOf(this, 'version', { version: props.version }, OPERATOR_VERSIONS);
    for (const crd of readCrds(this, props.source ?? releaseUrl(version))) {
      this.checkRelease(crd, props.version && version);
      const { name, labels, annotations } = crd.metadata;
      const manifest = {
        apiVersion: crd.apiVersion,
        kind: crd.kind,
        metadata: { name, labels, annotations: { ...annotations, ...KEEP } },
        spec: strippedSpec(crd),
      };
      if (appliedSize(manifest) > MAX_APPLIED_SIZE) {
        const message = `${name} is too large for \`kubectl apply\` even without descriptions; use the release's own`;
        refuse(this, 'source', message);
      }
      clusterObject(this, crd.spec.names.kind, manifest);
    }
    if (props.aggregateRoles ?? true) aggregateRoles(this, () => readsConfigs(this.node.root));
  }

  private checkRelease({ metadata }: Crd, wanted: string | undefined): void {
    const found = metadata.annotations?.[VERSION_ANNOTATION];
    if (found === undefined) return;
    versionOf(this, 'source', { version: found }, OPERATOR_VERSIONS);
    if (wanted && minorOf(found) !== minorOf(wanted)) {
      const message = `${metadata.name} is of release ${found}, not ${wanted}; replace the file, or change \`version\``;
      refuse(this, 'source', message);
    }
  }
}

/** Other repos' Alertmanagers may select every AlertmanagerConfig, so teams get that right only when this app asks. */
function readsConfigs(root: Construct): boolean {
  return root.node.findAll().some((one) => isAlertmanager(one) && one._describeAlerting().reader !== undefined);
}

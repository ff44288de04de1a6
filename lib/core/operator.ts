import type { IConstruct } from 'constructs';
import type { DiscoveryRole } from './permissions';
import type { ScraperDescription } from './scraper';

/** A custom resource of ours that an operator is to run. */
export interface ManagedInstance {
  readonly construct: IConstruct;
  readonly kind: 'Prometheus' | 'PrometheusAgent' | 'Alertmanager';
  readonly namespace: string;
  /** Absent for an Alertmanager. Call it at synth. */
  readonly describe?: () => ScraperDescription;
}

/** What KubeletEndpoints asks of an operator. */
export interface KubeletRequest {
  readonly construct: IConstruct;
  /** The kinds of object to keep. */
  readonly roles: readonly DiscoveryRole[];
  readonly addressPriority: 'internal' | 'external';
}

/** A Prometheus Operator: deployed by this app, installed through OLM, or there already. */
export interface IPrometheusOperator extends IConstruct {
  /**
   * Throws where this operator cannot run the instance.
   * @internal
   */
  _manage(instance: ManagedInstance): void;

  /**
   * Returns the Service whose endpoints the operator keeps. Throws where it cannot keep them.
   * @internal
   */
  _keepKubelets(request: KubeletRequest): { readonly name: string; readonly namespace: string };
}

import type { Chart } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-28';

/** A Secret that Hive copies from the hub to each cluster, so that its values stay out of the repo. */
export interface SyncedSecret {
  /** Its name on the hub. */
  readonly name: string;
  /**
   * Its namespace on the hub. A `SyncSet` reads only its own.
   * @default - the `SyncSet`'s; a `SelectorSyncSet` needs one
   */
  readonly namespace?: string;
  /** The copy's namespace. */
  readonly targetNamespace: string;
  /**
   * The copy's name.
   * @default - `name`
   */
  readonly targetName?: string;
}

/** What `SyncSet` and `SelectorSyncSet` have in common. */
export interface SyncSetOptions {
  /** What each cluster gets, nested charts included. The app no longer writes these charts as files of their own. */
  readonly charts: Chart[];
  /**
   * What the names of the sets start with.
   * @default - the construct's id, in lower case with dashes
   */
  readonly name?: string;
  /**
   * Labels for the sets. They do not reach what is in them.
   * @default - none
   */
  readonly labels?: { [key: string]: string };
  /**
   * Whether Hive deletes from the clusters what leaves the charts. It never deletes CRDs and Namespaces.
   * @default false
   */
  readonly prune?: boolean;
  /**
   * Secrets to copy from the hub.
   * @default - none
   */
  readonly secrets?: SyncedSecret[];
}

/** Properties of `SyncSet`. */
export interface SyncSetProps extends SyncSetOptions {
  /** The names of ClusterDeployments in `namespace`. */
  readonly clusters: string[];
  /**
   * The hub's namespace that holds those ClusterDeployments.
   * @default - the chart's namespace, else `default`
   */
  readonly namespace?: string;
}

/** Properties of `SelectorSyncSet`. */
export interface SelectorSyncSetProps extends SyncSetOptions {
  /**
   * Chooses ClusterDeployments, in any namespace, by their labels.
   * @default - `allClusters` must be set
   */
  readonly clusterSelector?: k8s.LabelSelector;
  /**
   * Chooses every cluster of the hub.
   * @default false
   */
  readonly allClusters?: boolean;
}

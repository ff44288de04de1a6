import type { k8s } from 'cdk8s-plus-28';
import type { BuiltInJobOptions } from '../../values/built-in-job';

/** When the kubelet pulls an image. */
export enum PullPolicy {
  /** At each start. */
  ALWAYS = 'Always',
  /** Only if the node does not have the image. */
  IF_NOT_PRESENT = 'IfNotPresent',
  /** Never. */
  NEVER = 'Never',
}

/** Who may connect to a workload's pods. */
export interface NetworkPolicyOptions {
  /**
   * Who may connect to the pods' ports, in addition to the pods of the same namespace.
   * @default - nobody else
   */
  readonly ingressFrom?: k8s.NetworkPolicyPeer[];
  /**
   * What the pods may connect to. Remember DNS, the API server and every target.
   * @default - anything
   */
  readonly egress?: k8s.NetworkPolicyEgressRule[];
}

/** Options for every workload of this library. */
export interface PodOptions {
  /**
   * The name that its objects' names are built from. Changing it creates a new workload, with new volumes.
   * @default - the construct's id, in lower case with dashes
   */
  readonly name?: string;
  /**
   * The namespace that it runs in.
   * @default - the chart's namespace, else `default`
   */
  readonly namespace?: string;
  /**
   * Labels for its objects. They are not added to its pods, to any selector, or to its monitors, alerts and dashboards.
   * @default - none
   */
  readonly labels?: { [key: string]: string };
  /**
   * Annotations for its objects.
   * @default - none
   */
  readonly annotations?: { [key: string]: string };
  /**
   * Labels for its pods.
   * @default - none
   */
  readonly podLabels?: { [key: string]: string };
  /**
   * Annotations for its pods.
   * @default - none
   */
  readonly podAnnotations?: { [key: string]: string };
  /**
   * Labels for its pods' ServiceAccount.
   * @default - none
   */
  readonly serviceAccountLabels?: { [key: string]: string };
  /**
   * Annotations for its pods' ServiceAccount, such as those of a cloud's workload identity.
   * @default - none
   */
  readonly serviceAccountAnnotations?: { [key: string]: string };

  /**
   * The program's version, such as `3.13.2`. It chooses the image's tag and the flags.
   * @default - the version in the tag of `image`, else the one that this library is tested with
   */
  readonly version?: string;
  /**
   * The main container's image: a repository, which gets its tag from `version`, or a full image reference.
   * @default - the program's official image
   */
  readonly image?: string;
  /**
   * A mirror that replaces the registry of every default image, such as `mirror.example.com/cache`.
   * @default - each image's own registry
   */
  readonly imageRegistry?: string;
  /**
   * When the images of the built-in containers are pulled.
   * @default - Kubernetes decides by the tag
   */
  readonly imagePullPolicy?: PullPolicy;
  /**
   * The names of Secrets with registry credentials.
   * @default - none
   */
  readonly imagePullSecrets?: string[];

  /**
   * The main container's requests and limits.
   * @default - modest requests
   */
  readonly resources?: k8s.ResourceRequirements;
  /**
   * More flags for the program, each as `--name` or `--name=value`. A flag that this library already sets is refused.
   * @default - none
   */
  readonly extraArgs?: string[];
  /**
   * More containers. A container with the name of a built-in one is merged into it, as in a strategic merge patch.
   * @default - none
   */
  readonly containers?: k8s.Container[];
  /**
   * More init containers, merged like `containers`.
   * @default - none
   */
  readonly initContainers?: k8s.Container[];
  /**
   * More volumes.
   * @default - none
   */
  readonly volumes?: k8s.Volume[];
  /**
   * More mounts for the main container.
   * @default - none
   */
  readonly volumeMounts?: k8s.VolumeMount[];
  /**
   * The names of Secrets to mount in the main container, at `/etc/<program>/secrets/<name>`.
   * @default - none
   */
  readonly secrets?: string[];
  /**
   * The names of ConfigMaps to mount in the main container, at `/etc/<program>/configmaps/<name>`.
   * @default - none
   */
  readonly configMaps?: string[];

  /**
   * Merged over the default pod security context.
   * @default - user 1000, group 2000, and the runtime's seccomp profile
   */
  readonly securityContext?: k8s.PodSecurityContext;
  /**
   * Merged over the security context of each built-in container.
   * @default - a read-only root filesystem, no capabilities, no privilege escalation
   */
  readonly containerSecurityContext?: k8s.SecurityContext;
  /**
   * Leaves out user and group ids, for a platform that assigns them, such as OpenShift.
   * @default false
   */
  readonly assignedUserIds?: boolean;

  /**
   * The labels that a node must have.
   * @default - `kubernetes.io/os: linux`
   */
  readonly nodeSelector?: { [key: string]: string };
  /**
   * The taints that its pods tolerate.
   * @default - none; every taint for a DaemonSet
   */
  readonly tolerations?: k8s.Toleration[];
  /**
   * Merged over the default affinity. A `podAntiAffinity` replaces the default one, and an empty one removes it.
   * @default - replicas prefer different nodes; a DaemonSet avoids Fargate and virtual nodes
   */
  readonly affinity?: k8s.Affinity;
  /**
   * How its pods are spread. A constraint without a `labelSelector` spreads the replicas of each shard.
   * @default - none
   */
  readonly topologySpreadConstraints?: k8s.TopologySpreadConstraint[];
  /**
   * The pods' priority class.
   * @default - the cluster's default
   */
  readonly priorityClassName?: string;
  /**
   * More entries for `/etc/hosts`.
   * @default - none
   */
  readonly hostAliases?: k8s.HostAlias[];
  /**
   * Runs the pods in their node's network. The cluster's DNS still works.
   * @default false
   */
  readonly hostNetwork?: boolean;
  /**
   * More DNS settings for the pods.
   * @default - none
   */
  readonly dnsConfig?: k8s.PodDnsConfig;
  /**
   * Emits a NetworkPolicy.
   * @default - no policy
   */
  readonly networkPolicy?: NetworkPolicyOptions;
  /**
   * Changes to the job that scrapes its metrics. They do not apply to the port of this library's sidecar.
   * @default - none
   */
  readonly job?: BuiltInJobOptions;
}

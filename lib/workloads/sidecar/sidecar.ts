import type { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { emitAtSynth } from '../../cdk8s/lifecycle';
import { KubeObject } from '../../cdk8s/objects';
import { refuse } from '../../findings/report';
import { NO_SUBSTITUTION } from '../../formats/delivery-tools';
import { allow, allowNamed, grant, READ } from '../../rbac/grant';
import { SERVICE_ACCOUNT_DIR, SIDECAR_ENV, SIDECAR_PORT, SIDECAR_STATE_DIR } from '../../sidecar-contract/pod-layout';
import type { SidecarSettings } from '../../sidecar-contract/settings';
import { encodeSettings, settingsIndexName } from '../../sidecar-contract/settings-codec';
import { type Container, mirrored, resourcesOf, type Volume } from '../pod';
import type { Identity } from '../pod/identity';
import { podField } from '../pod/wire';
import { CODE_DIR, loaderScript, type PackedCode, packedCode, prebuiltProgram, type SidecarProgram } from './code';

export const DEFAULT_SIDECAR_IMAGE = 'docker.io/library/node:24-alpine';

/** V8 otherwise sizes its heap by the node's memory, and is slow to give any back. */
export const NODE_FLAGS = ['--max-semi-space-size=2', '--optimize-for-size', '--v8-pool-size=1'];

const REQUESTS = { sidecar: { cpu: '10m', memory: '80Mi' }, reloader: { cpu: '1m', memory: '32Mi' } };
const VOLUMES = { code: 'sidecar-code', state: 'sidecar-state', token: 'sidecar-token' };

export interface SidecarProps {
  /** The workload's base name, which starts each object's name. */
  readonly name: string;
  readonly namespace: string;
  /** The pod's account, which is granted the settings. */
  readonly serviceAccount: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly options?: SidecarOptions;
  /** The default, where its work needs more than an idle sidecar does. */
  readonly requests?: { readonly cpu: string; readonly memory: string };
  /** The workload's mirror, for the default image. */
  readonly imageRegistry?: string;
  /** A build with fewer controllers than the whole sidecar. */
  readonly program?: 'grafana-sidecar';
  /** Called at synth. Without settings it is the reloader, which never calls the API server. */
  readonly settings?: () => SidecarSettings;
}

export type ContainerExtras = Pick<Container, 'env' | 'volumeMounts'>;

/** The sidecar's code and settings, and its parts of a pod. Create it before the workload, so that they apply first. */
export class Sidecar extends Construct {
  public static of(
    identity: Identity,
    props: Pick<SidecarProps, 'options' | 'program' | 'requests' | 'settings'>,
  ): Sidecar {
    const { scope, name, namespace, account, options } = identity;
    const shared = { name, namespace, serviceAccount: account.name, imageRegistry: options.imageRegistry };
    return new Sidecar(scope, 'sidecar', { ...shared, labels: identity.metadata().labels, ...props });
  }

  private readonly options: SidecarOptions;
  private readonly program: SidecarProgram;
  /** Absent with a prebuilt image. */
  private readonly code?: PackedCode;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: SidecarProps,
  ) {
    super(scope, id);
    this.options = props.options ?? {};
    checkSidecarOptions(scope, 'sidecar', this.options);
    const { settings } = props;
    this.program = settings ? (props.program ?? 'sidecar') : 'reloader';
    this.code = this.options.prebuiltImage === undefined ? packedCode(this.program) : undefined;
    this.emitCode();
    if (settings) emitAtSynth(this, 'settings', (holder) => this.emitSettings(holder, settings()));
  }

  public initContainer(extras: ContainerExtras = {}): Container {
    return { name: 'sidecar-init', ...this.common(extras), args: ['init'] };
  }

  public container(extras: ContainerExtras = {}): Container {
    if (this.program === 'reloader') return { name: 'config-reloader', ...this.common(extras) };
    return {
      name: 'sidecar',
      ...this.common(extras),
      ports: [{ name: 'sidecar', containerPort: SIDECAR_PORT }],
      // No readiness probe: Prometheus serves queries whatever the sidecar's state.
      livenessProbe: { httpGet: { path: '/healthz', port: 'sidecar' }, timeoutSeconds: 5, failureThreshold: 6 },
    };
  }

  public volumes(): Volume[] {
    const token = [
      // The shortest life. A token dies with its ServiceAccount, and the kubelet brings a new one only as it nears its end.
      { serviceAccountToken: { path: 'token', expirationSeconds: 600 } },
      { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
      { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
    ];
    // Optional, so that a pod can start again after a reboot although an upgrade has pruned its code.
    const code = this.codeNames().map((name) => ({ configMap: { name, optional: true } }));
    return [
      ...(this.props.settings ? [{ name: VOLUMES.token, projected: { sources: token } }] : []),
      { name: VOLUMES.state, emptyDir: {} },
      ...(this.code ? [{ name: VOLUMES.code, projected: { sources: code } }] : []),
    ];
  }

  private common({ env = [], volumeMounts = [] }: ContainerExtras): Omit<Container, 'name'> {
    const { image, prebuiltImage, resources, logLevel } = this.options;
    const usesApi = this.program !== 'reloader';
    const identity = [
      { name: SIDECAR_ENV.settings, value: settingsIndexName(this.props.name) },
      { name: SIDECAR_ENV.stateDir, value: SIDECAR_STATE_DIR },
      podField(SIDECAR_ENV.podName, 'metadata.name'),
      podField(SIDECAR_ENV.namespace, 'metadata.namespace'),
      podField(SIDECAR_ENV.nodeName, 'spec.nodeName'),
    ];
    return {
      image: prebuiltImage ?? image ?? mirrored(DEFAULT_SIDECAR_IMAGE, this.props.imageRegistry),
      command: [
        'node',
        ...NODE_FLAGS,
        ...(this.code ? ['-e', loaderScript(this.code)] : [prebuiltProgram(this.program)]),
      ],
      env: [
        ...(usesApi ? identity : []),
        ...(logLevel ? [{ name: SIDECAR_ENV.logLevel, value: logLevel }] : []),
        ...env,
      ],
      resources: resourcesOf(resources) ?? {
        requests: this.props.requests ?? REQUESTS[usesApi ? 'sidecar' : 'reloader'],
      },
      volumeMounts: [
        ...(usesApi ? [{ name: VOLUMES.token, mountPath: SERVICE_ACCOUNT_DIR, readOnly: true }] : []),
        { name: VOLUMES.state, mountPath: SIDECAR_STATE_DIR },
        ...(this.code ? [{ name: VOLUMES.code, mountPath: CODE_DIR, readOnly: true }] : []),
        ...volumeMounts,
      ],
    };
  }

  private codeNames(): string[] {
    const { code } = this;
    return code?.parts.map((_, i) => `${this.props.name}-code-${code.sha256.slice(0, 10)}-${i}`) ?? [];
  }

  private emitCode(): void {
    const { namespace, labels } = this.props;
    // Argo CD then prunes the previous code only once the new pods are healthy.
    const annotations = { 'argocd.argoproj.io/sync-options': 'PruneLast=true' };
    for (const [i, name] of this.codeNames().entries()) {
      new KubeObject(this, `code-${i}`, {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name, namespace, labels, annotations },
        immutable: true,
        binaryData: { [`part-${i}`]: this.code?.parts[i] },
      });
    }
  }

  private emitSettings(holder: Construct, settings: SidecarSettings): void {
    const { namespace, labels, serviceAccount } = this.props;
    const indexName = settingsIndexName(this.props.name);
    const configMaps = encodeSettings(indexName, settings);
    const parts = configMaps.map(({ name }) => name).filter((name) => name !== indexName);
    grant(holder, 'reader', {
      name: indexName,
      namespace,
      to: { name: serviceAccount, namespace },
      rules: [
        ...allowNamed(allow(READ, '', 'configmaps'), [indexName]),
        ...allowNamed(allow(['get'], '', 'configmaps'), parts),
      ],
      metadata: { labels },
    });
    for (const { name, data } of configMaps) {
      new KubeObject(holder, name, {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        // Any change to the text would fail its digest.
        metadata: { name, namespace, labels, annotations: NO_SUBSTITUTION },
        data,
      });
    }
  }
}

export function checkSidecarOptions(owner: Construct, prop: string, { image, prebuiltImage }: SidecarOptions): void {
  if (image !== undefined && prebuiltImage !== undefined) {
    refuse(owner, `${prop}.image`, `"${image}" would not be used beside prebuiltImage; give one of the two`);
  }
  for (const [field, value] of Object.entries({ image, prebuiltImage })) {
    if (value !== undefined && !/^\S+$/.test(value)) {
      refuse(
        owner,
        `${prop}.${field}`,
        `"${value}" is not a valid image name; give one such as ${DEFAULT_SIDECAR_IMAGE}`,
      );
    }
  }
}

/** How much the sidecar logs. */
export enum SidecarLogLevel {
  /** Logs the same as `INFO`. */
  DEBUG = 'debug',
  /** Logs each change. */
  INFO = 'info',
  /** Logs objects that are left out, and operations that are retried. */
  WARN = 'warn',
  /** Logs only errors that the sidecar cannot work around. */
  ERROR = 'error',
}

/** How the sidecar's containers run. */
export interface SidecarOptions {
  /**
   * An image with Node 20 or later as `node` on its path. The sidecar's code comes from ConfigMaps.
   * @default "docker.io/library/node:24-alpine"
   */
  readonly image?: string;
  /**
   * An image that you have built from this version's `bundles` folder. Use it instead of `image` in clusters that
   * forbid code in ConfigMaps.
   * @default - the code comes from ConfigMaps
   */
  readonly prebuiltImage?: string;
  /**
   * Requests and limits. They replace the default as a whole.
   * @default - requests of 50m CPU and 160Mi memory beside a Prometheus or an agent, else 10m and 80Mi; no limit
   */
  readonly resources?: k8s.ResourceRequirements;
  /**
   * The lowest severity that is logged.
   * @default SidecarLogLevel.INFO
   */
  readonly logLevel?: SidecarLogLevel;
}

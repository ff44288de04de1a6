import type { k8s } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';

export const THANOS_VERSION = '0.42.4';
export const THANOS_GRPC_PORT = 10901;
export const THANOS_HTTP_PORT = 10902;

const SHIPPER_FILE = 'thanos.shipper.json';
const OBJECT_STORAGE_DIR = '/etc/thanos/object-storage';
const WEB_AUTH_DIR = '/etc/thanos/web-auth';

/** A Thanos sidecar in each Prometheus pod, through which `ThanosQuery` reads. */
export interface ThanosSidecarOptions {
  /**
   * The version of Thanos. Give it with `image` too, since flags depend on it.
   *
   * @default "0.42.4"
   */
  readonly version?: string;
  /**
   * The whole image reference.
   *
   * @default - quay.io/thanos/thanos at `version`
   */
  readonly image?: string;
  /**
   * The Secret key with Thanos's bucket configuration. Finished blocks are uploaded to that bucket.
   *
   * @default - nothing is uploaded
   */
  readonly objectStorage?: k8s.SecretKeySelector;
  /**
   * The container's resources.
   *
   * @default - requests of 10m CPU and 64Mi of memory
   */
  readonly resources?: k8s.ResourceRequirements;
}

/** What the sidecar must know of the Prometheus beside it. */
export interface ThanosHost {
  readonly version: string;
  /** On loopback, with the route prefix. `https` where web TLS is on. */
  readonly url: string;
  /** Prometheus's own mount of its data volume. */
  readonly dataMount: k8s.VolumeMount;
  /** The name of the Secret with `username` and `password`, where basic auth is on. */
  readonly basicAuthSecret?: string;
}

export interface ThanosSidecar {
  /** It has no security context: the pod builder adds that. */
  readonly container: k8s.Container;
  readonly volumes: k8s.Volume[];
  /** For Prometheus, in standalone mode, each as `--name=value`. */
  readonly prometheusFlags: string[];
  /** For the headless Service, in both modes. */
  readonly servicePorts: k8s.ServicePort[];
  /** `spec.thanos` of the operator's Prometheus. */
  readonly operatorSpec: Record<string, unknown>;
}

function isAtLeast(version: string, major: number, minor: number): boolean {
  const [hasMajor, hasMinor] = version.replace(/^v/, '').split('.').map(Number);
  return hasMajor > major || (hasMajor === major && hasMinor >= minor);
}

/** Thanos reads the user name only from its configuration, so the kubelet puts it there, in a block that needs no quoting. */
function httpClientFlag({ url, basicAuthSecret }: ThanosHost): string[] {
  const lines = [
    // The certificate is for the Service's names, and this traffic never leaves the pod.
    ...(url.startsWith('https:') ? ['tls_config:', '  insecure_skip_verify: true'] : []),
    ...(basicAuthSecret
      ? ['basic_auth:', `  password_file: ${WEB_AUTH_DIR}/password`, '  username: |-', '    $(PROMETHEUS_USERNAME)']
      : []),
  ];
  return lines.length > 0 ? [`--prometheus.http-client=${lines.join('\n')}`] : [];
}

export function thanosSidecar(_prometheus: Construct, options: ThanosSidecarOptions, host: ThanosHost): ThanosSidecar {
  const version = (options.version ?? THANOS_VERSION).replace(/^v/, '');
  const image = options.image ?? `quay.io/thanos/thanos:v${version}`;
  const { objectStorage } = options;
  const resources = options.resources;
  const args = [
    'sidecar',
    `--prometheus.url=${host.url}`,
    `--grpc-address=:${THANOS_GRPC_PORT}`,
    `--http-address=:${THANOS_HTTP_PORT}`,
    // The default of 30s would keep a restarted replica out of queries for that long.
    '--prometheus.get_config_interval=5s',
    ...httpClientFlag(host),
  ];
  const env: k8s.EnvVar[] = [];
  const volumes: k8s.Volume[] = [];
  const volumeMounts: k8s.VolumeMount[] = [];
  const prometheusFlags: string[] = [];
  const mountKey = (name: string, mountPath: string, secretName: string | undefined, key: string): void => {
    volumes.push({ name, secret: { secretName, items: [{ key, path: key }] } });
    volumeMounts.push({ name, mountPath, readOnly: true });
  };

  if (host.basicAuthSecret) {
    const secretKeyRef = { name: host.basicAuthSecret, key: 'username' };
    env.push({ name: 'PROMETHEUS_USERNAME', valueFrom: { secretKeyRef } });
    mountKey('thanos-web-auth', WEB_AUTH_DIR, host.basicAuthSecret, 'password');
  }
  if (objectStorage) {
    const dataDir = host.dataMount.mountPath;
    mountKey('thanos-object-storage', OBJECT_STORAGE_DIR, objectStorage.name, objectStorage.key);
    volumeMounts.push(host.dataMount);
    args.push(`--tsdb.path=${dataDir}`, `--objstore.config-file=${OBJECT_STORAGE_DIR}/${objectStorage.key}`);
    // A block must be uploaded before it is compacted. Newer versions wait for that; older ones must never compact.
    if (isAtLeast(host.version, 3, 9) && isAtLeast(version, 0, 41)) {
      args.push(`--shipper.meta-file-name=${SHIPPER_FILE}`, '--shipper.ignore-unequal-block-size');
      prometheusFlags.push(`--storage.tsdb.delay-compact-file.path=${dataDir}/${SHIPPER_FILE}`);
    } else {
      prometheusFlags.push('--storage.tsdb.min-block-duration=2h', '--storage.tsdb.max-block-duration=2h');
    }
  }

  const ports = [
    { name: 'grpc', containerPort: THANOS_GRPC_PORT },
    { name: 'http', containerPort: THANOS_HTTP_PORT },
  ];
  return {
    container: { name: 'thanos-sidecar', image, args, env, ports, volumeMounts, resources },
    volumes,
    prometheusFlags,
    servicePorts: [{ name: 'grpc', port: THANOS_GRPC_PORT }],
    operatorSpec: { image, version: `v${version}`, objectStorageConfig: objectStorage, getConfigInterval: '5s' },
  };
}

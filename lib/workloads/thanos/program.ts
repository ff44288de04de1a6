import { DEFAULT_THANOS_VERSION, OLDEST_THANOS_VERSION } from '../../formats/version';
import type { SecretKey } from '../../values/keys';
import type { Volume, VolumeMount } from '../pod';

/** The oldest is the first whose query takes its endpoints as a configuration. */
export const THANOS = {
  repository: 'quay.io/thanos/thanos',
  defaultVersion: DEFAULT_THANOS_VERSION,
  oldestVersion: OLDEST_THANOS_VERSION,
};
export const GRPC_PORT = { name: 'grpc', port: 10901 };
export const HTTP_PORT = { name: 'http', port: 10902 };

export const LISTEN_FLAGS = [`--grpc-address=:${GRPC_PORT.port}`, `--http-address=:${HTTP_PORT.port}`];

export interface MountedKey {
  readonly path: string;
  readonly volume: Volume;
  readonly mount: VolumeMount;
}

/** One key of a Secret, as a file in a folder of its own. */
export function mountedKey(folder: string, { name: secretName, key }: Pick<SecretKey, 'name' | 'key'>): MountedKey {
  const [name, mountPath] = [`thanos-${folder}`, `/etc/thanos/${folder}`];
  const volume = { name, secret: { secretName, items: [{ key, path: key }] } };
  return { path: `${mountPath}/${key}`, volume, mount: { name, mountPath, readOnly: true } };
}

export const bucketFile = (secret: SecretKey): MountedKey => mountedKey('object-storage', secret);

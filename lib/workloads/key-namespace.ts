import type { IConstruct } from 'constructs';
import { refuse } from '../core/errors';
import type { ConfigMapKey, SecretKey } from '../core/keys';
import { apiObjectOf } from '../core/reading';

/** A pod mounts only objects of its own namespace, and never starts where one is missing. */
export function checkKeyNamespace(
  owner: IConstruct,
  field: string,
  key: SecretKey | ConfigMapKey,
  namespace: string,
): void {
  const object = key._source && apiObjectOf(key._source);
  const actual = object?.metadata.namespace ?? namespace;
  if (actual === namespace) return;
  refuse(owner, field, `${object?.kind} ${key.name} is in the namespace ${actual}; put it in ${namespace}`);
}

import type { IConstruct } from 'constructs';
import { refuse } from '../core/errors';
import { versionAtLeast } from '../model/version';

export const DEFAULT_OPERATOR_VERSION = '0.93.1';
/** The first with every flag and field that we set. */
const OLDEST_OPERATOR_VERSION = '0.89.0';

export function checkOperatorVersion(construct: IConstruct, version: string): void {
  if (versionAtLeast(version, OLDEST_OPERATOR_VERSION)) return;
  refuse(construct, 'version', `the operator ${version} is too old; use ${OLDEST_OPERATOR_VERSION} or newer`);
}

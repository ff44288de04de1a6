import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Assembly, InterfaceType, Type } from '@jsii/spec';

export const ROOT = join(__dirname, '../..');

/** What `npm run compile` has written about the public API. */
export function readAssembly(): Assembly {
  return JSON.parse(readFileSync(join(ROOT, '.jsii'), 'utf8'));
}

export function isStruct(type: Type): type is InterfaceType & { datatype: true } {
  return 'datatype' in type && type.datatype === true;
}

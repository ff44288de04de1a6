import { showValue } from '../formats/json';
import { LEGACY_LABEL_NAME } from '../formats/names';
import type { FieldCursor } from './field-cursor';
import { hasFeature } from './version-gates';

const GROUP_REFERENCE = /\$(?:\{\w+\}|\w+)/g;

/** A Kubernetes label's key, as discovery spells it in a meta label. */
export function metaName(key: string): string {
  return key.replace(/\W/gu, '_');
}

/** For a name in which `$1` or `${name}` stands for a group of the regex. */
export function checkLabelTemplate(template: string, here: FieldCursor): void {
  checkLabelName(template.replace(GROUP_REFERENCE, '_'), here, template);
}

export function checkLabelNames(labels: Readonly<Record<string, string>> | undefined, here: FieldCursor): void {
  for (const name of Object.keys(labels ?? {}).sort()) checkLabelName(name, here);
}

export function checkLabelName(name: string, here: FieldCursor, written = name): void {
  if (LEGACY_LABEL_NAME.test(name)) return;
  const { version, scraper } = here.context;
  const anyText = hasFeature(version, 'behaviour.utf8Names') && scraper.spec.nameValidationScheme !== 'Legacy';
  if (anyText && name !== '') return;
  const remedy = 'use letters, digits and underscores, and no digit first';
  here.error(
    'invalid-label-name',
    `${showValue(written)} is not a label name for this Prometheus (${version}); ${remedy}`,
  );
}

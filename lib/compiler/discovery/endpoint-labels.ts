import { remembered } from '../../formats/remembered';
import type { RelabelConfig } from '../../schema/types';
import { compileRelabelings } from '../relabeling';
import type { FieldCursor } from '../field-cursor';
import type { Config } from '../serialize';
import { hasFeature } from '../version-gates';

export type EndpointRole = 'endpoints' | 'endpointslice';

export const META = '__meta_kubernetes_';

/** Meta labels of the role `endpoints`, and their equals under `endpointslice`. A final `_` marks a prefix. */
const SLICE_NAMES: readonly (readonly [string, string])[] = [
  ['endpoint_address_target_', 'endpointslice_address_target_'],
  ['endpoint_port_', 'endpointslice_port_'],
  ['endpoint_hostname', 'endpointslice_endpoint_hostname'],
  ['endpoint_node_name', 'endpointslice_endpoint_node_name'],
  ['endpoint_ready', 'endpointslice_endpoint_conditions_ready'],
  // A slice's own name has a random suffix.
  ['endpoints_name', 'service_name'],
  ['endpoints_label_', 'endpointslice_label_'],
  ['endpoints_labelpresent_', 'endpointslice_labelpresent_'],
  ['endpoints_annotation_', 'endpointslice_annotation_'],
  ['endpoints_annotationpresent_', 'endpointslice_annotationpresent_'],
];

const ENDPOINTS_LABEL = /__meta_kubernetes_endpoints?_\w*/g;
const ADDRESS_TYPE = `${META}endpointslice_address_type`;

const ADDRESS_LABELS = [ADDRESS_TYPE, `${META}pod_ip`, '__address__'];
const TO_PRIMARY_ADDRESS: Config[] = [
  {
    source_labels: ADDRESS_LABELS,
    regex: 'IPv6;([0-9.]+);.+:([0-9]+)',
    target_label: '__address__',
    replacement: '$1:$2',
  },
  {
    source_labels: ADDRESS_LABELS,
    regex: 'IPv4;(.*:.*);.+:([0-9]+)',
    target_label: '__address__',
    replacement: '[$1]:$2',
  },
];

/** What the role `endpointslice` calls a meta label of the role `endpoints`. */
export const sliceLabelFor = remembered((label): string | undefined => {
  for (const [old, current] of SLICE_NAMES) {
    const matches = old.endsWith('_') ? label.startsWith(META + old) : label === META + old;
    if (matches) return META + current + label.slice(META.length + old.length);
  }
  return undefined;
});

export function labelUnder(role: EndpointRole, endpointsLabel: string): string {
  return (role === 'endpointslice' && sliceLabelFor(META + endpointsLabel)) || META + endpointsLabel;
}

/** Users' rules, with the meta labels that this role has. */
export function relabelingsUnder(
  role: EndpointRole,
  rules: readonly RelabelConfig[] = [],
  here: FieldCursor,
): Config[] {
  const adapt = role === 'endpointslice' ? forSlices : forEndpoints;
  return compileRelabelings(
    rules.map((rule, index) => adapt(rule, here.at(index))),
    here,
  );
}

function forSlices(rule: RelabelConfig, here: FieldCursor): RelabelConfig {
  const sources = new Set(rule.sourceLabels);
  const translate = (label: string, field: string): string => {
    const translated = sliceLabelFor(label);
    if (!translated) {
      const remedy = `use a ${META}endpointslice_ label, or set the discovery role to Endpoints`;
      here.at(field).warn('label-of-other-role', `the role EndpointSlice has no ${label}; ${remedy}`);
    }
    // A rule that reads both names already serves both roles.
    const servesBoth = translated?.includes('endpointslice') && sources.has(translated);
    return translated && !servesBoth ? translated : label;
  };
  const inText = (text: string, field: string): string =>
    text.replace(ENDPOINTS_LABEL, (label) => translate(label, field));
  const matchesNames = rule.action?.toLowerCase().startsWith('label');
  return {
    action: rule.action,
    separator: rule.separator,
    modulus: rule.modulus,
    replacement: rule.replacement,
    sourceLabels: rule.sourceLabels?.map((label) => inText(label, 'sourceLabels')),
    targetLabel: rule.targetLabel && inText(rule.targetLabel, 'targetLabel'),
    regex: matchesNames && rule.regex ? inText(rule.regex, 'regex') : rule.regex,
  };
}

function forEndpoints(rule: RelabelConfig, here: FieldCursor): RelabelConfig {
  const sources = rule.sourceLabels ?? [];
  const foreign = sources.find((label) => label.startsWith(`${META}endpointslice_`));
  if (foreign && !sources.some(sliceLabelFor)) {
    const message = `the role Endpoints has no ${foreign}; set the discovery role to EndpointSlice`;
    here.at('sourceLabels').warn('label-of-other-role', message);
  }
  return rule;
}

/**
 * Older versions find each pod of a dual-stack Service once per IP family, and no meta label tells such a Service
 * from a single-stack one. Dropping a family would lose the latter. These rules move an endpoint to its pod's
 * primary address instead, and Prometheus merges the targets that are then equal.
 */
export function oneTargetPerPod(
  role: EndpointRole,
  userRules: readonly RelabelConfig[] = [],
  here: FieldCursor,
): Config[] {
  if (role === 'endpoints' || hasFeature(here.context.version, 'behaviour.primaryFamilyOnly')) return [];
  if (userRules.some((rule) => rule.sourceLabels?.includes(ADDRESS_TYPE))) return [];
  return TO_PRIMARY_ADDRESS;
}

import { type Problem, warning } from '../diagnostics/diagnostic';
import { asMaps, asText, childPath, mapAt } from '../formats/json';
import { nearestName } from '../formats/text';
import type { Entry } from './inventory';
import { ALL_CODES } from './list';

/** Each of its lines is `code[,code]: reason`. In a comment of a rule's expression, one such line follows it. */
export const SUPPRESS_ANNOTATION = 'cdk8s-prometheus/suppress';
const COMMENT = new RegExp(`#\\s*${SUPPRESS_ANNOTATION}:?(.*)`, 'g');

export function suppressionLines(manifest: unknown): string[] {
  const value = asText(mapAt(manifest, 'metadata', 'annotations')[SUPPRESS_ANNOTATION]);
  return value?.split('\n').filter((line) => line.trim() !== '') ?? [];
}

/** Why a suppression of this code does nothing, or undefined where there is such a code. */
export function unknownCode(code: string): string | undefined {
  if (Object.hasOwn(ALL_CODES, code)) return undefined;
  const nearest = nearestName(code, Object.keys(ALL_CODES));
  const remedy = nearest ? `did you mean ${nearest}?` : 'use the code at the end of the message';
  return `there is no code "${code}", so nothing is suppressed; ${remedy}`;
}

/** The problems that neither the object's annotation nor a comment in their rule suppresses. */
export function unsuppressed({ manifest, spec }: Entry, problems: Problem<string>[]): Problem<string>[] {
  const lines = suppressionLines(manifest);
  if (lines.length === 0 && !spec.groups) return problems;

  const faults: Problem<string>[] = [];
  const codesIn = (written: readonly string[], path: string): string[] =>
    written.flatMap((line) => {
      const codes = /^([\sa-z0-9,-]+):\s*\S/
        .exec(line)?.[1]
        .split(',')
        .map((code) => code.trim());
      const messages = codes?.map(unknownCode) ?? [`"${line.trim()}" suppresses nothing; write "CODE: REASON"`];
      for (const message of messages) if (message) faults.push(warning('invalid-suppression', path, message));
      return codes ?? [];
    });
  const everywhere = codesIn(lines, childPath('metadata.annotations', SUPPRESS_ANNOTATION));
  const byRule = new Map<string | undefined, string[]>();
  asMaps(spec.groups).forEach(({ rules }, group) =>
    asMaps(rules).forEach(({ expr }, index) => {
      const comments = [...(asText(expr) ?? '').matchAll(COMMENT)].map(([, line]) => line);
      const path = `spec.groups[${group}].rules[${index}]`;
      if (comments.length > 0) byRule.set(path, codesIn(comments, `${path}.expr`));
    }),
  );
  const isSuppressed = ({ code, path }: Problem<string>): boolean =>
    everywhere.includes(code) ||
    Boolean(byRule.get(/^spec\.groups\[\d+\]\.rules\[\d+\]/.exec(path)?.[0])?.includes(code));
  return [...problems.filter((problem) => !isSuppressed(problem)), ...faults];
}

import type * as Re2 from 're2js';
import { remembered } from '../formats/remembered';
import { measureRegex } from './regex-size';

/** Words, alternatives, `.*` and `.+`, in groups or not: most patterns are no more than this, and need no parser. */
const PLAINLY_VALID = /^(?:[\w/:=,; |-]|\.[*+]?)*$/;
const NAMED_GROUP_OR_ESCAPE = /\\[^]|\(\?P?<\w+>/g;
const LONG_PATTERN = 2000;
const LONGEST_PARSED_PATTERN = 65_536;
const MOST_PARSE_WORK = 300_000;
const SMALL_PROGRAM = 5000;

/** Why Prometheus would refuse this `regex` of a relabeling, or undefined where it accepts it. */
export function regexError(pattern: string): string | undefined {
  if (isPlain(pattern)) return undefined;
  // Prometheus adds the anchors before it parses, so `a)(b` is valid and `\Qa` is not.
  const anchoredError = bareRegexError(`^(?s:${pattern})$`);
  return anchoredError && (bareRegexError(pattern) ?? anchoredError);
}

/** The same for a pattern that is parsed as written, such as that of a PromQL matcher. */
export const bareRegexError = remembered((pattern): string | undefined => {
  if (isPlain(pattern) || isTooLargeToParse(pattern)) return undefined;
  const { RE2Set } = re2js();
  // A set parses without compiling, which would take far more memory.
  return withRe2(pattern, (text) => new RE2Set().add(text)).reason;
});

/** Whether the pattern matches the whole text, as in a relabeling or a matcher. An invalid one matches nothing. */
export function regexMatches(pattern: string, text: string): boolean {
  const { RE2JS } = re2js();
  return withRe2(pattern, (source) => RE2JS.compile(source, RE2JS.DOTALL).matches(text)).result ?? false;
}

/** Whether `regexMatches` is cheap. Counted repeats let a short pattern compile to a large program. */
export function isSmallRegex(pattern: string): boolean {
  if (pattern.length > LONG_PATTERN || /\{\d{2}|,\d{2,}\}/.test(pattern)) return false;
  const { instructions, parseWork } = measureRegex(pattern);
  return instructions <= SMALL_PROGRAM && parseWork <= MOST_PARSE_WORK;
}

/** What the whole text gives each group, by number and by name. Undefined where it does not match. */
export function regexGroups(pattern: string, text: string): Record<string, string> | undefined {
  const { RE2JS } = re2js();
  const groupsOf = (source: string): Record<string, string> | undefined => {
    const compiled = RE2JS.compile(source, RE2JS.DOTALL);
    const matcher = compiled.matcher(text);
    if (!matcher.matches()) return undefined;
    const numbers = Array.from({ length: compiled.groupCount() + 1 }, (_, index) => [`${index}`, index] as const);
    const all = [...numbers, ...Object.entries<number>(compiled.namedGroups())];
    return Object.fromEntries(all.map(([name, index]) => [name, matcher.group(index) ?? '']));
  };
  return withRe2(pattern, groupsOf).result;
}

/** A pattern that matches this text and no other. */
export function escapeRegex(literal: string): string {
  return literal.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}

/** Loaded on first use, since most apps have only plain patterns and would pay for it at every synth. */
function re2js(): typeof Re2 {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return require('re2js');
}

function isPlain(pattern: string): boolean {
  if (pattern.length > LONG_PATTERN) return false;
  let flat = pattern;
  for (let depth = 0; depth < 3 && flat.includes('('); depth++) flat = flat.replace(/\(([^()]*)\)/g, ' $1 ');
  return PLAINLY_VALID.test(flat);
}

/** re2js would need too much time or memory. Prometheus judges these itself. */
function isTooLargeToParse(pattern: string): boolean {
  return pattern.length > LONGEST_PARSED_PATTERN || measureRegex(pattern).parseWork > MOST_PARSE_WORK;
}

function withRe2<T>(pattern: string, use: (pattern: string) => T, renamed = false): { result?: T; reason?: string } {
  try {
    return { result: use(pattern) };
  } catch (error) {
    const reason = (error as Error).message.replace(/^error parsing regexp: /, '');
    // Go lets two groups share a name, which re2js does not.
    if (!renamed && reason.startsWith('duplicate capture group')) return withRe2(renameGroups(pattern), use, true);
    return { reason: reason.length > 200 ? `${reason.slice(0, 200)}...` : reason };
  }
}

function renameGroups(pattern: string): string {
  return pattern.replace(NAMED_GROUP_OR_ESCAPE, (found, at: number) => (found[0] === '\\' ? found : `(?P<g${at}>`));
}

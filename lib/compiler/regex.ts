import { RE2JS } from 're2js';

/** Words, alternatives, `.*` and `.+`: most patterns are no more than this, and need no parser. */
const PLAINLY_VALID = /^(?:[\w/:=,; |-]|\.[*+]?)*$/;
const NAMED_GROUP_OR_ESCAPE = /\\[^]|\(\?P?<\w+>/g;
const CACHED_VERDICTS = 2000;
const LONGEST_CACHED_PATTERN = 2000;

const verdicts = new Map<string, string | undefined>();

/** Why Prometheus would refuse this `regex` of a relabeling, or undefined where it accepts it. */
export function regexError(pattern: string): string | undefined {
  if (isPlain(pattern)) return undefined;
  // Prometheus adds the anchors before it parses, so `a)(b` is valid and `\Qa` is not.
  const anchoredError = bareRegexError(`^(?s:${pattern})$`);
  return anchoredError && (bareRegexError(pattern) ?? anchoredError);
}

/** The same for a pattern that is parsed as written, such as that of a PromQL matcher. */
export function bareRegexError(pattern: string): string | undefined {
  if (isPlain(pattern)) return undefined;
  if (verdicts.has(pattern)) return verdicts.get(pattern);
  const compiled = compile(pattern);
  const verdict = typeof compiled === 'string' ? compiled : undefined;
  if (verdicts.size >= CACHED_VERDICTS) verdicts.clear();
  if (pattern.length <= LONGEST_CACHED_PATTERN) verdicts.set(pattern, verdict);
  return verdict;
}

/** Whether the pattern matches the whole text, as in a relabeling or a matcher. An invalid one matches nothing. */
export function regexMatches(pattern: string, text: string): boolean {
  const compiled = compile(pattern);
  return typeof compiled !== 'string' && compiled.matches(text);
}

/** A pattern that matches this text and no other. */
export function escapeRegex(literal: string): string {
  return literal.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}

function isPlain(pattern: string): boolean {
  return pattern.length <= LONGEST_CACHED_PATTERN && PLAINLY_VALID.test(pattern);
}

function compile(pattern: string, renamed = false): RE2JS | string {
  try {
    return RE2JS.compile(pattern, RE2JS.DOTALL);
  } catch (error) {
    const reason = (error as Error).message.replace(/^error parsing regexp: /, '');
    // Go lets two groups share a name, which re2js does not.
    if (!renamed && reason.startsWith('duplicate capture group name')) return compile(renameGroups(pattern), true);
    return reason.length > 200 ? `${reason.slice(0, 200)}...` : reason;
  }
}

function renameGroups(pattern: string): string {
  return pattern.replace(NAMED_GROUP_OR_ESCAPE, (found, at: number) => (found[0] === '\\' ? found : `(?P<g${at}>`));
}

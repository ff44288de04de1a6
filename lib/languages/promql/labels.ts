import { LEGACY_LABEL_NAME } from '../../formats/names';
import { showValue } from '../../formats/json';
import { bareRegexError, isSmallRegex, regexMatches } from '../regex';
import { syntaxError, type Token, type Tokens } from './tokens';
import type { LabelClause, Matcher, VectorSelector } from './tree';

const NO_MATCHERS: readonly Matcher[] = [];

/** Undefined for a pattern too large to run in the sidecar. Prometheus then has the last word. */
export function matches({ operator, value, unparsed }: Matcher, text: string): boolean | undefined {
  const isRegex = operator.endsWith('~');
  if (isRegex && (unparsed || !isSmallRegex(value))) return undefined;
  const found = isRegex ? regexMatches(value, text) : value === text;
  return found !== operator.startsWith('!');
}

/** Reads the braces, if any, of a selector whose metric name, if any, has been taken. */
export function readSelector(tokens: Tokens, metric?: Token): VectorSelector {
  const { start } = metric ?? tokens.next;
  const matchers = tokens.accept('{') ? readList(tokens, '}', readMatcher) : NO_MATCHERS;
  if (metric && matchers.some(({ name }) => name === '__name__')) {
    const advice = 'write label="value" in the braces, or drop the name before them';
    throw syntaxError(`the metric ${showValue(metric.text)} is named again in its braces; ${advice}`, metric);
  }
  const end = tokens.consumed;
  return {
    kind: 'vector selector',
    type: 'instant vector',
    metric: metric?.text,
    matchers,
    matchersEnd: end,
    start,
    end,
  };
}

/** Reads one of these keywords and its labels, if it is next. Only `group_left` and `group_right` may have no list. */
export function readLabelClause<Keyword extends string>(
  tokens: Tokens,
  ...keywords: Keyword[]
): LabelClause<Keyword> | undefined {
  const token = tokens.accept(...keywords);
  if (!token) return undefined;
  const opened = token.value.startsWith('group_')
    ? tokens.accept('(')
    : tokens.expect('(', 'a list of labels in parentheses');
  const labels = opened ? readList(tokens, ')', readLabelName) : [];
  return { keyword: token.value, labels, start: token.start, end: tokens.consumed };
}

function readList<T>(tokens: Tokens, closer: string, readItem: (tokens: Tokens) => T): T[] {
  const items: T[] = [];
  while (!tokens.accept(closer)) {
    items.push(readItem(tokens));
    if (!tokens.sees(closer)) tokens.expect(',', `"," or "${closer}"`);
  }
  return items;
}

function readLabelName(tokens: Tokens): string {
  const { kind } = tokens.next;
  if ((kind !== 'word' && kind !== 'string') || tokens.sees('without', 'inf', 'nan')) tokens.unexpected('a label name');
  const token = tokens.take();
  if (kind === 'string') tokens.require({ since: '2.55.0' }, 'a quoted label name in this list', token);
  const name = kind === 'string' ? token.value : token.text;
  if (LEGACY_LABEL_NAME.test(name) || (name && tokens.dialect.hasUtf8Names)) return name;
  throw syntaxError(`${showValue(name)} is not a valid label name; use letters, digits and underscores`, token);
}

function readMatcher(tokens: Tokens): Matcher {
  if (tokens.next.kind !== 'word' && tokens.next.kind !== 'string') tokens.unexpected('a label name or "}"');
  const label = tokens.take();
  const { start } = label;
  const operator = tokens.accept('=', '!=', '=~', '!~')?.value;
  if (!operator && label.kind === 'string') {
    return { name: '__name__', operator: '=', value: label.value, text: label.text, start, end: label.end };
  }
  if (!operator) return tokens.unexpected(`=, !=, =~ or !~ after the label ${showValue(label.text)}`);
  if (tokens.next.kind !== 'string') tokens.unexpected(`a value in quotes after ${operator}`);
  const literal = tokens.take();
  const unparsed = operator.endsWith('~') && !tokens.dialect.admitsRegex(literal.value);
  const refusal = operator.endsWith('~') && !unparsed ? bareRegexError(literal.value) : undefined;
  if (refusal)
    throw syntaxError(`${showValue(literal.value)} is not a valid RE2 regular expression: ${refusal}`, literal);
  const name = label.kind === 'string' ? label.value : label.text;
  const text = label.text + operator + literal.text;
  return { name, operator, value: literal.value, text, start, end: literal.end, ...(unparsed && { unparsed }) };
}

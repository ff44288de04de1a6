import type { ObjectId } from '../../diagnostics/diagnostic';
import { showValue } from '../../formats/json';
import { LEGACY_LABEL_NAME } from '../../formats/names';
import type { Dialect } from '../../languages/dialect';
import { quoteString } from '../../languages/literals';
import { ParseError, tryParse } from '../../languages/parse-error';
import { matches } from '../../languages/promql/labels';
import { parsePromql } from '../../languages/promql/parser';
import { type Expression, type Span, walk } from '../../languages/promql/tree';
import type { TemplateQuery } from '../../languages/template/pipeline';
import { KINDS } from '../../schema/kinds';
import type { PrometheusSpec } from '../../schema/prometheus-spec';
import type { MonitoringKind } from '../../schema/types';
import type { EnforcedLabel } from './text-compiler';

export interface Rewritten {
  readonly text: string;
  readonly warnings: readonly ParseError[];
}

interface Edit extends Span {
  readonly text: string;
}

/** Puts the label on every selector, in place of any matcher of that name. The rest stays as written. */
export function confineExpression(source: string, expression: Expression, label: EnforcedLabel): Rewritten {
  const enforced = matcherOf(label);
  const warnings: ParseError[] = [];
  const edits: Edit[] = [];
  for (const node of walk(expression)) {
    if (node.kind === 'call' && node.name === 'info' && node.args.length === 1) {
      throw new ParseError('rule-not-confinable', `info() needs its second argument, to hold ${enforced}`, node.start);
    }
    if (node.kind !== 'vector selector') continue;
    const { metric = '', matchers, start, matchersEnd: end } = node;
    const overruled = matchers.find(
      (matcher) => matcher.name === label.name && matches(matcher, label.value) === false,
    );
    if (overruled && warnings.length === 0) {
      const reason = `the matcher for ${showValue(overruled.value)} is replaced by ${enforced}, which Prometheus enforces; remove it`;
      warnings.push(new ParseError('rule-label-enforced', reason, start));
    }
    const kept = matchers.filter(({ name }) => name !== label.name).map(({ text }) => text);
    edits.push({ start, end, text: `${metric}{${[...kept, enforced].join(',')}}` });
  }
  return { text: applyEdits(source, edits), warnings };
}

/** A template's `query` reads series too, and so is confined like an expression. */
export function confineQueries(
  source: string,
  queries: TemplateQuery[],
  label: EnforcedLabel,
  dialect: Dialect,
): Rewritten {
  const warnings: ParseError[] = [];
  const edits = queries.map(({ start, literal }) => {
    if (!literal) {
      const reason = `a computed query cannot be restricted to ${matcherOf(label)}; give "query" one string literal`;
      throw new ParseError('rule-not-confinable', reason, start);
    }
    const query = tryParse(() => confineExpression(literal.value, parsePromql(literal.value, dialect), label));
    if (query instanceof ParseError) throw new ParseError(query.code, `in this query, ${query.reason}`, literal.start);
    warnings.push(...query.warnings.map(({ code, reason }) => new ParseError(code, reason, literal.start)));
    return { start: literal.start, end: literal.start + literal.text.length, text: quoteString(query.text) };
  });
  return { text: applyEdits(source, edits), warnings: warnings.slice(0, 1) };
}

function matcherOf({ name, value }: EnforcedLabel): string {
  return `${LEGACY_LABEL_NAME.test(name) ? name : quoteString(name)}=${quoteString(value)}`;
}

function applyEdits(source: string, edits: readonly Edit[]): string {
  const pieces = edits.map(({ start, text }, index) => source.slice(edits[index - 1]?.end ?? 0, start) + text);
  return pieces.join('') + source.slice(edits.at(-1)?.end ?? 0);
}

/** The label that ties an object's series to its namespace, unless there is none or the object is exempt. */
export function enforcedLabel(spec: PrometheusSpec, { kind, namespace, name }: ObjectId): EnforcedLabel | undefined {
  if (!spec.enforcedNamespaceLabel) return undefined;
  const exemptions = [
    ...(spec.excludedFromEnforcement ?? []),
    ...(spec.prometheusRulesExcludedFromEnforce ?? []).map(({ ruleNamespace, ruleName }) => ({
      resource: KINDS.PrometheusRule.plural,
      namespace: ruleNamespace,
      name: ruleName,
    })),
  ];
  const { plural } = KINDS[kind as MonitoringKind];
  const exempt = exemptions.some(
    (item) => item.resource === plural && item.namespace === namespace && (!item.name || item.name === name),
  );
  return exempt ? undefined : { name: spec.enforcedNamespaceLabel, value: namespace };
}

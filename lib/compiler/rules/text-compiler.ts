import type { Code } from '../../diagnostics/codes';
import { addProblem, type Problem, type Severity } from '../../diagnostics/diagnostic';
import { childPath, showValue } from '../../formats/json';
import { LEGACY_LABEL_NAME } from '../../formats/names';
import { compareText } from '../../formats/text';
import { Dialect, type DialectOptions } from '../../languages/dialect';
import { ParseError, tryParse } from '../../languages/parse-error';
import { withArticle } from '../../languages/promql/functions';
import { parsePromql } from '../../languages/promql/parser';
import { parseTemplate } from '../../languages/template/parser';
import { DEFAULT_LIMITS } from '../../sidecar-contract/limits';
import { CostMeter } from '../cost';
import { RuleCosts } from './cost';
import { confineExpression, confineQueries, type Rewritten } from './enforcement';
import type { TextMap } from './groups';

const ENOUGH_ERRORS = 20;
const LEGACY_METRIC_NAME = /^[a-zA-Z_:][\w:]*$/;

/** Whether the values of a map are templates, and if so whether Prometheus reads them on load or only on firing. */
export type Templating = 'none' | 'on load' | 'on firing';

/** Checks and confines the expressions, templates and names of one object, and collects their problems. */
export class TextCompiler {
  readonly problems: Problem[] = [];
  readonly dialect: Dialect;
  /** The group or rule at hand, which each message names. */
  subject = '';
  readonly costs: RuleCosts;
  private errors = 0;
  /** The text that is being parsed. */
  private place = { path: '' };

  constructor(readonly options: RuleOptions) {
    const { meter = new CostMeter(DEFAULT_LIMITS) } = options;
    const admitRegex = (pattern: string): boolean => {
      meter.addRegex(pattern, this.place);
      return meter.admitRegex(pattern, this.place);
    };
    this.dialect = new Dialect({ ...options, admitRegex });
    this.costs = new RuleCosts(meter);
  }

  report(problem: Problem): void {
    if (problem.severity === 'error') this.errors++;
    const message = this.subject ? `${this.subject}: ${problem.message}` : problem.message;
    addProblem(this.problems, problem.severity, () => ({ ...problem, message }));
  }

  error(code: Code, path: string, message: string): void {
    this.report({ severity: 'error', code, path, message });
  }

  warn(code: Code, path: string, message: string): void {
    this.report({ severity: 'warning', code, path, message });
  }

  expression(source: string, path: string): string {
    const { enforcedLabel } = this.options;
    return this.rewrite(source, path, enforcedLabel && 'error', () => {
      const expression = parsePromql(source, this.dialect);
      this.costs.addExpression(expression, path);
      if (expression.type === 'range vector' || expression.type === 'string') {
        const message = `the result is ${withArticle(expression.type)}, so every evaluation will fail; make it an instant vector`;
        this.warn('promql-result-type', path, message);
      }
      return enforcedLabel && confineExpression(source, expression, enforcedLabel);
    });
  }

  metricName(name: string, path: string): void {
    if (!LEGACY_METRIC_NAME.test(name) && !this.takesAnyName) {
      const message = `${showValue(name)} is not a valid metric name; use letters, digits, underscores and colons`;
      this.error('invalid-rule', path, message);
    } else if (/[{}]/.test(name) && this.dialect.isAtLeast('3.2.0')) {
      this.error('invalid-rule', path, `${showValue(name)} contains braces; give its labels under "labels"`);
    }
  }

  /** The map with its keys sorted, or undefined where it is empty. */
  map(
    given: TextMap | undefined,
    path: string,
    kind: 'label' | 'annotation',
    templating: Templating,
  ): TextMap | undefined {
    const entries = Object.entries(given ?? {});
    if (templating !== 'none') this.costs.addAlertFields(entries.length, path);
    const compiled = entries
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, value]) => {
        const entryPath = childPath(path, name);
        if (!LEGACY_LABEL_NAME.test(name) && !(name && this.takesAnyName)) {
          const message = `${showValue(name)} is not a valid ${kind} name; use letters, digits and underscores`;
          this.error('invalid-rule', entryPath, message);
        } else if (kind === 'label' && name === '__name__') {
          this.error('invalid-rule', entryPath, 'the label "__name__" is reserved; name a series with "record"');
        }
        return [name, templating === 'none' ? value : this.template(value, entryPath, templating)];
      });
    return compiled.length > 0 ? Object.fromEntries(compiled) : undefined;
  }

  private get takesAnyName(): boolean {
    // Before 3.7 the configured scheme governs scrapes alone.
    return this.dialect.hasUtf8Names && !(this.options.legacyNames && this.dialect.isAtLeast('3.7.0'));
  }

  private template(source: string, path: string, templating: Templating): string {
    if (!source.includes('{{')) return source;
    const label = source.includes('query') ? this.options.enforcedLabel : undefined;
    const severity = label ? 'error' : templating === 'on firing' ? 'warning' : undefined;
    return this.rewrite(source, path, severity, () => {
      const warnings: ParseError[] = [];
      const queries = parseTemplate(source, this.dialect, warnings);
      for (const warning of warnings) this.report(warning.toProblem(path, source));
      return label && confineQueries(source, queries, label, this.dialect);
    });
  }

  /** `severity` overrides a fault's own: text that must be confined cannot pass unread. */
  private rewrite(
    source: string,
    path: string,
    severity: Severity | undefined,
    read: () => Rewritten | undefined,
  ): string {
    // The sidecar reports only the first few, and explaining an error takes longer than parsing.
    if (this.errors > ENOUGH_ERRORS && this.options.meter?.enforced) return source;
    this.place = { path };
    this.costs.checkLength(source, path);
    const outcome = tryParse(read) ?? { text: source, warnings: [] };
    if (outcome instanceof ParseError) {
      this.report(outcome.toProblem(path, source, severity));
      return source;
    }
    for (const warning of outcome.warnings) this.report(warning.toProblem(path, source, 'warning'));
    return outcome.text;
  }
}

export interface RuleOptions extends DialectOptions {
  /** The global `metric_name_validation_scheme` is `legacy`. */
  readonly legacyNames?: boolean;
  /** Forced on every selector and every rule. Leave it out for an object that is excluded from enforcement. */
  readonly forThanos?: boolean;
  readonly enforcedLabel?: EnforcedLabel;
  readonly meter?: CostMeter;
}

export interface EnforcedLabel {
  readonly name: string;
  readonly value: string;
}

import type { Problem } from '../diagnostics/diagnostic';
import { append } from '../formats/json';
import { Analysis, Fragments } from './analysis';
import { type Issue, issueOf } from './definition';
import type { CheckInput, CheckResult } from './input';
import type { Entry } from './inventory';
import { ALL_CODES, CHECKS } from './list';
import type { Assignment } from './selection';
import { unsuppressed } from './suppression';

/** Everything that is wrong with these objects, alone and together, in the order of the input. It never throws. */
export function check(input: CheckInput, fragments = new Fragments()): CheckResult[] {
  const app = new Analysis(input, fragments);
  const found = new Map<number, Issue<string>[]>();
  const report = ({ index, kind, source }: Entry, ...issues: Issue<string>[]): void => {
    // A release accepted any AlertmanagerConfig that our construct did not make, and checked only its name.
    const isNewGround = kind === 'AlertmanagerConfig' && !source.ours;
    for (const one of issues)
      append(found, index, isNewGround && !one.path.startsWith('metadata.') ? { ...one, certain: false } : one);
  };
  for (const entry of app.inventory.entries) report(entry, ...(entry.source.problems ?? []).map(issueOf));
  for (const { run } of CHECKS) run(app, report);

  return app.inventory.entries.flatMap((entry) => {
    const { kind, name, namespace = 'default', index } = entry;
    const issues = found.get(index);
    const problems = issues ? distinct(withSeverity(issues, app.assignmentsOf(entry))) : [];
    return unsuppressed(entry, problems).map((problem) => ({ ...problem, kind, namespace, name, index }));
  });
}

/** An issue has the severity of its code. It is a warning where it is in doubt, or need not keep the object from working. */
function withSeverity(issues: readonly Issue<string>[], assignments: readonly Assignment[]): Problem<string>[] {
  const isFatal = ({ code, certain = true }: Issue<string>): boolean => certain && ALL_CODES[code][0] === 'error';
  const isMeant = ({ relation }: Assignment): boolean => relation === 'embedded' || relation === 'declared';
  const hasHome = assignments.some(
    (one) => isMeant(one) || !issues.some((found) => found.with === one && isFatal(found)),
  );
  return issues.map((found) => {
    const { code, path, message, messageForProps } = found;
    // A Prometheus that merely selects it too cannot make it unable to work.
    const incidental = hasHome && found.with !== undefined && !isMeant(found.with);
    const severity = isFatal(found) && !incidental ? 'error' : 'warning';
    return { severity, code, path, message, ...(messageForProps && { messageForProps }) };
  });
}

/** Several scrapers may find one fault, and it is an error if it is one for any. */
function distinct(problems: Problem<string>[]): Problem<string>[] {
  if (problems.length < 2) return problems;
  const tooLong = problems.some(({ code, path }) => code === 'name-too-long' && path === 'metadata.name');
  const byText = new Map<string, Problem<string>>();
  for (const problem of problems) {
    if (tooLong && problem.code === 'invalid-value' && problem.path === 'metadata.name') continue;
    const key = `${problem.code} ${problem.path} ${problem.message}`;
    if (byText.get(key)?.severity !== 'error') byText.set(key, problem);
  }
  return [...byText.values()];
}

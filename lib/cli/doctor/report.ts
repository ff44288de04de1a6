import { counted } from '../report';
import { brokenStep, type Examination, type Step } from './chain';
import { nameOf } from './cluster';
import { titleOf } from './instances';

const MARKS = { ok: 'ok', broken: 'BROKEN', unchecked: 'unchecked' };
const INDENT = ' '.repeat(26);

/** With `brief`, the links that hold are left out. */
export function formatExamination({ monitor, instance, steps }: Examination, brief: boolean): string {
  const title = `${monitor.kind} ${nameOf(monitor)}, by ${titleOf(instance)}`;
  const shown = steps.filter(({ state }) => !brief || state !== 'ok');
  if (shown.length === 0) return printable(`${title}: ${steps.at(-1)?.finding}\n`);
  return printable([title, ...shown.map(formatStep)].join('\n') + '\n');
}

function formatStep({ state, link, finding, remedy }: Step): string {
  const lines = [...finding.split('\n'), ...(remedy ? [`Remedy: ${remedy}`] : [])];
  return `  ${MARKS[state].padEnd(11)}${link.padEnd(13)}${lines.join(`\n${INDENT}`)}`;
}

export function formatSummary(examinations: readonly Examination[]): string {
  const broken = examinations.filter(brokenStep).length;
  const unchecked = examinations.flatMap(({ steps }) => steps).filter(({ state }) => state === 'unchecked').length;
  if (broken > 0) return `\n${counted(broken, 'broken link')}.\n`;
  return unchecked > 0 ? `\nNo broken link found, but ${unchecked} could not be checked.\n` : '\nNo broken link.\n';
}

/** A target writes its own error messages, and must not write to the terminal. */
function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, '?');
}

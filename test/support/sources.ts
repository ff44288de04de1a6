import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(__dirname, '../..');

/** The text of each TypeScript file under a folder of the project. */
export function sourcesOf(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(join(ROOT, folder, file), 'utf8'));
}

export const CODE = '[a-z0-9]+(?:-[a-z0-9]+)+';
/** `code: 'x'`, or the first argument of a call such as `error(`, `site[...](`, `(a ? error : warning)(` or `new Fault(`. */
const REPORTED = new RegExp(
  `(?:\\bcode: |(?:\\b(?:error|warn|warning|report|reject|fail|[pP]roblem|Fault)|[\\])])\\(\\s*)'(${CODE})'`,
  'g',
);

/** The diagnostic codes in the library's source. */
export function reportedCodes(): string[] {
  return [...new Set([...sourcesOf('lib').join('\n').matchAll(REPORTED)].map(([, code]) => code))];
}

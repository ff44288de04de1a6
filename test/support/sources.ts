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
const REPORTERS = 'error|warn|warning|report|reject|fail|note|problemAt|requireTrust|Fault';
/** What may stand before a code. `\w+\[...\](` and `(a ? error : warning)(` choose the severity. */
const BEFORE_CODE = [
  String.raw`\bseverity\b[^;{}]*?\bcode: `,
  String.raw`\b(?:${REPORTERS})\((?:[\w\s.,()]|'error'|'warning')*?`,
  String.raw`(?:\]|: (?:error|warning)\))\(\s*`,
];
const REPORTED = new RegExp(`(?:${BEFORE_CODE.join('|')})'(${CODE})'`, 'g');

/** The diagnostic codes in the library's source. */
export function reportedCodes(): string[] {
  return [...new Set([...sourcesOf('lib').join('\n').matchAll(REPORTED)].map(([, code]) => code))];
}

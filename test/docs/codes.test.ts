import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(__dirname, '../..');
const CODE = '[a-z0-9]+(?:-[a-z0-9]+)+';
const REPORTERS = 'error|warn|warning|report|reject|fail|note|problemAt|requireTrust|Fault';
/** What may stand before a code. `\w+\[...\](` and `(a ? error : warning)(` choose the severity. */
const BEFORE_CODE = [
  String.raw`\bseverity\b[^;{}]*?\bcode: `,
  String.raw`\b(?:${REPORTERS})\((?:[\w\s.,()]|'error'|'warning')*?`,
  String.raw`[\])]\(\s*`,
];
const REPORTED = new RegExp(`(?:${BEFORE_CODE.join('|')})'(${CODE})'`, 'g');

const source = readdirSync(join(ROOT, 'lib'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => readFileSync(join(ROOT, 'lib', file), 'utf8'))
  .join('\n');
const page = readFileSync(join(ROOT, 'docs/checks.md'), 'utf8');
const documented = [...page.matchAll(new RegExp(`^\\| \`(${CODE})\` \\|`, 'gm'))].map(([, code]) => code);
const reported = [...new Set([...source.matchAll(REPORTED)].map(([, code]) => code))];

test('every code in the source has an entry in docs/checks.md', () => {
  expect(reported.filter((code) => !documented.includes(code))).toEqual([]);
});

// This also fails where a code is written in a way that the test above would not see.
test('every entry is of a code in the source, once', () => {
  expect(documented.filter((code, index) => !reported.includes(code) || documented.indexOf(code) < index)).toEqual([]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CODE, reportedCodes } from '../support/sources';

const page = readFileSync(join(__dirname, '../../docs/checks.md'), 'utf8');
const documented = [...page.matchAll(new RegExp(`^\\| \`(${CODE})\` \\|`, 'gm'))].map(([, code]) => code);
const reported = reportedCodes();

test('every code in the source has an entry in docs/checks.md', () => {
  expect(reported.filter((code) => !documented.includes(code))).toEqual([]);
});

// This also fails where a code is written in a way that the test above would not see.
test('every entry is of a code in the source, once', () => {
  expect(documented.filter((code, index) => !reported.includes(code) || documented.indexOf(code) < index)).toEqual([]);
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of each package that one of these files belongs to. ASCII, so that V8 keeps a bundle at a byte a character. */
export function licenceNotices(files: readonly string[]): string {
  const folders = files.flatMap((file) => /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(file) ?? []);
  const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();
  const text = ['cdk8s-prometheus (Apache-2.0) bundles these packages.\n', ...notices].join(`\n${'-'.repeat(80)}\n`);
  return text
    .replaceAll('\r', '')
    .replaceAll('©', '(c)')
    .replace(/[“”]/g, '"')
    .replace(/[^\t\n -~]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

function noticeOf(folder: string): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .sort()
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled`);
  const body = texts.join('\n\n') || `By ${author?.name ?? author ?? 'its authors'}. The package has no licence file.`;
  return `${name} ${version} (${license ?? 'see below'})\n\n${body}\n`;
}

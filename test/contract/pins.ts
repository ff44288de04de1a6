import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Lists of lines, by name. Each is a file. */
export type Pins = Record<string, string[]>;

export const PINNED = join(__dirname, 'pinned');

export function readPins(folder: string): Pins {
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('.txt')) : [];
  const linesOf = (file: string) => readFileSync(join(folder, file), 'utf8').split(/\r?\n/).filter(Boolean);
  return Object.fromEntries(files.map((file) => [file.slice(0, -'.txt'.length), linesOf(file)]));
}

/** What `pins` has and `others` lacks, as `LIST: LINE`. */
export function onlyIn(pins: Pins, others: Pins): string[] {
  return Object.entries(pins).flatMap(([list, lines]) =>
    [...new Set(lines)].filter((line) => !others[list]?.includes(line)).map((line) => `${list}: ${line}`),
  );
}

/** Never drops a line. */
export function addPins(folder: string, additions: Pins): void {
  const pinned = readPins(folder);
  mkdirSync(folder, { recursive: true });
  for (const [list, lines] of Object.entries(additions)) {
    const all = [...new Set([...(pinned[list] ?? []), ...lines])].sort();
    writeFileSync(join(folder, `${list}.txt`), all.map((line) => `${line}\n`).join(''));
  }
}

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, succeed, tool } from './programs';

export const TARBALL = process.env.PACKAGE_TEST_TARBALL!;

/** An empty folder outside the checkout. */
export function newFolder(name: string): string {
  const folder = join(process.env.PACKAGE_TEST_FOLDER!, name);
  mkdirSync(folder);
  return folder;
}

/** A git repository of the checkout's present files, committed or not. */
export async function newRepository(name: string): Promise<string> {
  const folder = newFolder(name);
  const files = await succeed(ROOT, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  }
  await succeed(folder, ['git', 'init']);
  await succeed(folder, ['git', 'add', '.']);
  await succeed(folder, ['git', 'commit', '--no-gpg-sign', '-m', 'All files']);
  return folder;
}

/** Runs `cdk8s synth`, and gives the text of each file that it wrote. */
export async function synth(folder: string, app: string): Promise<Record<string, string>> {
  const output = `dist-${app.replace(/\W+/g, '-').slice(-40)}`;
  writeFileSync(join(folder, 'cdk8s.yaml'), JSON.stringify({ app, output }));
  await succeed(folder, [tool('cdk8s'), 'synth', '--no-check-upgrade']);
  return filesOf(join(folder, output));
}

export function filesOf(folder: string): Record<string, string> {
  return Object.fromEntries(readdirSync(folder).map((file) => [file, readFileSync(join(folder, file), 'utf8')]));
}

/** What an example yields from the checkout's source. */
export async function exampleOutput(example: string): Promise<Record<string, string>> {
  const output = newFolder(`${example}-from-source-${process.pid}-${Date.now()}`);
  await succeed(join(ROOT, 'examples', example), [tool('tsx'), 'main.ts'], { CDK8S_OUTDIR: output });
  return filesOf(output);
}

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Component, type typescript } from 'projen';

export type SampleKind = 'app' | 'platform';

export const sampleFolder = (kind: SampleKind): string => join(__dirname, '../samples', kind);

/** Copies the first code into a repo that has none. From then on it is the user's, so a deleted file stays deleted. */
export class Samples extends Component {
  constructor(
    private readonly repo: typescript.TypeScriptProject,
    private readonly kind: SampleKind,
  ) {
    super(repo);
  }

  public preSynthesize(): void {
    const { outdir, srcdir, testdir } = this.repo;
    if (existsSync(join(outdir, srcdir))) return;
    cpSync(join(sampleFolder(this.kind), 'src'), join(outdir, srcdir), { recursive: true });

    const tests = join(sampleFolder(this.kind), 'test');
    mkdirSync(join(outdir, testdir), { recursive: true });
    for (const file of readdirSync(tests)) {
      const target = join(outdir, testdir, file);
      const code = readFileSync(join(tests, file), 'utf8').replace("'../src/", `'${posix.relative(testdir, srcdir)}/`);
      if (!existsSync(target)) writeFileSync(target, code);
    }
  }
}

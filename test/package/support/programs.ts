import { spawn } from 'node:child_process';
import { delimiter, join } from 'node:path';

export const ROOT = join(__dirname, '../../..');

/** A development tool of the checkout, such as cdk8s. What it runs resolves from the user's folder. */
export const tool = (name: string) => join(ROOT, 'node_modules/.bin', name);

/** A user's shell: nothing of the checkout, or of the npm and projen that started the tests. */
function userEnvironment(): NodeJS.ProcessEnv {
  // With CI set, projen would want a lock file that a new repo does not have yet.
  const inherited = /^(CI$|npm_(package|lifecycle|command|config_local_prefix)|INIT_CWD|NODE_(PATH|ENV)|JEST_|PROJEN_)/;
  const path = process.env.PATH!.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name))),
    PATH: path.join(delimiter),
    JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION: '20',
    NO_COLOR: '1',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_prefer_offline: 'true',
    GIT_AUTHOR_NAME: 'test',
    GIT_AUTHOR_EMAIL: 'test@example.com',
    GIT_COMMITTER_NAME: 'test',
    GIT_COMMITTER_EMAIL: 'test@example.com',
  };
}

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a program to its end, whatever its exit code. */
export function attempt(cwd: string, [program, ...args]: string[], env: NodeJS.ProcessEnv = {}): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd,
      env: { ...userEnvironment(), ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
  });
}

/** Its standard output. Throws unless it succeeds. */
export async function succeed(cwd: string, command: string[], env?: NodeJS.ProcessEnv): Promise<string> {
  const { code, stdout, stderr } = await attempt(cwd, command, env);
  if (code !== 0) throw new Error(`${command.join(' ')} ended with ${code} in ${cwd}:\n${stdout}${stderr}`);
  return stdout;
}

/** Packs a package of the checkout into a folder, and gives the tarball's path. */
export async function pack(source: string, folder: string): Promise<string> {
  const output = await succeed(join(ROOT, source), ['npm', 'pack', '--pack-destination', folder]);
  return join(folder, output.trim().split('\n').at(-1)!);
}

import { spawn } from 'node:child_process';
import { eventually } from './eventually';

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a program to its end, whatever its exit code. */
export function run(program: string, args: string[], input = ''): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk) => stdout.push(chunk));
    child.stderr.on('data', (chunk) => stderr.push(chunk));
    child.on('error', reject);
    child.on('close', (code) =>
      resolve({ code, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() }),
    );
    // A program may exit without reading its input.
    child.stdin.on('error', () => undefined).end(input);
  });
}

/** Runs kubectl on the test cluster, whatever its exit code. */
export function tryKubectl(args: string[], input?: string): Promise<Outcome> {
  // Without this, a bare `jest` would act on the user's current context.
  if (!process.env.E2E_CLUSTER) throw new Error('Run end-to-end tests with `npm run test:e2e`');
  return run('kubectl', args, input);
}

export async function kubectl(args: string[], input?: string): Promise<string> {
  const { code, stdout, stderr } = await tryKubectl(args, input);
  if (code !== 0) throw new Error(`kubectl ${args.join(' ')}: ${stderr}`);
  return stdout;
}

/** `kubectl get ARGS`, parsed. */
export async function get(...args: string[]): Promise<any> {
  return JSON.parse(await kubectl(['get', ...args, '-o', 'json']));
}

export const asList = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

/** Plain client-side apply, of YAML text or of objects. */
export function apply(manifests: string | object[], ...flags: string[]): Promise<string> {
  return kubectl(['apply', ...flags, '-f', '-'], typeof manifests === 'string' ? manifests : asList(manifests));
}

/** Deletes without waiting. */
export function remove(manifests: string | object[]): Promise<string> {
  const input = typeof manifests === 'string' ? manifests : asList(manifests);
  return kubectl(['delete', '--ignore-not-found', '--wait=false', '-f', '-'], input);
}

/** Runs a command in a container, whatever its exit code. */
export function exec(namespace: string, pod: string, container: string, ...command: string[]): Promise<Outcome> {
  return tryKubectl(['exec', '-n', namespace, pod, '-c', container, '--', ...command]);
}

export function logs(namespace: string, pod: string, container: string): Promise<string> {
  return kubectl(['logs', '-n', namespace, pod, '-c', container]);
}

/** Waits until CRDs are served. kubectl fails at once on one that has no conditions yet, so it is asked again. */
export function established(crds: string[], input?: string): Promise<string> {
  return eventually(() => kubectl(['wait', '--for=condition=Established', ...crds], input));
}

import type { Io } from '../io';
import { readFiles } from './files';
import { type Input, inputOf } from './manifests';

export async function readInput(paths: readonly string[], namespace: string, io: Io, skipped?: string): Promise<Input> {
  const files = await readFiles(paths, io.stdin, skipped);
  if (files.every(({ documents }) => documents.length === 0)) {
    io.err('cdk8s-prometheus: the input is empty; if a program wrote it, see whether that failed\n');
  }
  return inputOf(files, namespace);
}

import { join } from 'node:path';
import { run } from './kubectl';
import { isSealed } from './pods';

/** Each real image, with the local program that stands in for it and that program's path in the image. */
const STAND_INS = {
  node: ['docker.io/library/node:24-alpine', process.execPath, '/usr/local/bin/node'],
  prometheus: ['quay.io/prometheus/prometheus:v3.5.3', 'prometheus', '/bin/prometheus'],
  prometheus2: ['quay.io/prometheus/prometheus:v2.53.3', 'prometheus-2', '/bin/prometheus'],
} as const;

export const IMAGES = { node: STAND_INS.node[0], prometheus: STAND_INS.prometheus[0] };

/** The sealed cluster reaches no registry, so it gets an image made of a local program. Others pull the real one. */
export async function loadImage(reference: string, program: string, path: string): Promise<void> {
  if (!isSealed) return;
  const { code, stderr } = await run(join(__dirname, '../cluster/cluster'), ['image', reference, program, path]);
  if (code !== 0) throw new Error(`Cannot load ${reference}: ${stderr}`);
}

/** Loads Node and both versions of Prometheus. */
export async function loadBaseImages(): Promise<void> {
  for (const [reference, program, path] of Object.values(STAND_INS)) await loadImage(reference, program, path);
}

import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SIDECAR_STATE_DIR } from '../../sidecar-contract/pod-layout';
import { CONFIG_MAP_BUDGET } from '../../sidecar-contract/settings-codec';

/** Where the code ConfigMaps are mounted. */
export const CODE_DIR = '/etc/sidecar/code';
/** The reloader only follows mounted files, so it is small and needs no token. */
export type SidecarProgram = 'sidecar' | 'grafana-sidecar' | 'reloader';

/** Where the Dockerfile puts the program. In an image, Grafana's is the whole sidecar. */
export const prebuiltProgram = (program: SidecarProgram): string =>
  `/opt/cdk8s-prometheus/${program === 'reloader' ? program : 'sidecar'}.js`;

export interface PackedCode {
  readonly sha256: string;
  /** The compressed program in base64, in pieces that each pass client-side apply. */
  readonly parts: readonly string[];
}

const packed: Partial<Record<SidecarProgram, PackedCode>> = {};

export function packedCode(program: SidecarProgram = 'sidecar'): PackedCode {
  return (packed[program] ??= pack(readFileSync(bundlePath(`bundles/${program}.js.br`))));
}

export function pack(compressed: Buffer): PackedCode {
  const size = (CONFIG_MAP_BUDGET / 4) * 3;
  const parts = Array.from({ length: Math.ceil(compressed.length / size) }, (_, i) =>
    compressed.subarray(i * size, (i + 1) * size).toString('base64'),
  );
  return { sha256: createHash('sha256').update(compressed).digest('hex'), parts };
}

/** This code runs as part of build/lib/index.js, and from its source file. */
function bundlePath(file: string): string {
  const candidates = ['../..', '../../..'].map((root) => join(__dirname, root, file));
  const found = candidates.find(existsSync);
  if (found) return found;
  throw new Error(`cdk8s-prometheus: ${file} is missing; in a checkout, run \`npm run bundle\``);
}

/**
 * The script for `node -e`. It unpacks the program once in a pod's life, so a restart needs no ConfigMap: an upgrade
 * may have pruned them. The digest ties the code to the pod's spec, which a writer of ConfigMaps cannot change.
 */
export function loaderScript({ sha256, parts }: PackedCode, codeDir = CODE_DIR, stateDir = SIDECAR_STATE_DIR): string {
  return `const fs = require('fs'), program = '${stateDir}/sidecar.js';
if (!fs.existsSync(program)) {
  const files = [${parts.map((_, i) => i).join(', ')}].map((i) => '${codeDir}/part-' + i);
  const packed = Buffer.concat(files.filter(fs.existsSync).map((file) => fs.readFileSync(file)));
  if (require('crypto').createHash('sha256').update(packed).digest('hex') !== '${sha256}') {
    console.error('The code ConfigMaps of this pod are missing or were altered; apply the manifests');
    process.exit(1);
  }
  fs.writeFileSync(program + '.new', require('zlib').brotliDecompressSync(packed), { flush: true });
  fs.renameSync(program + '.new', program);
}
process.argv.splice(1, 0, program);
require(program);`;
}

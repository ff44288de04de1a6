import { join } from 'node:path';
import { NodeExporter, Prometheus, PrometheusAgent, PrometheusNodeAgent } from '../../../lib';
import { DEFAULT_PROMETHEUS_VERSION, versionInTag } from '../../../lib/formats/version';
import { run } from './kubectl';
import { isSealed } from './pods';
import { versionOfProgram } from './program';

/** The version of Prometheus that runs where a test names none. */
export const PROMETHEUS_VERSION = isSealed ? versionOfProgram('prometheus') : DEFAULT_PROMETHEUS_VERSION;

export const IMAGES = {
  node: 'docker.io/library/node:24-alpine',
  prometheus: `quay.io/prometheus/prometheus:v${PROMETHEUS_VERSION}`,
};

/** Gives the constructs the version of the program at hand as their default, so that its tag and flags are true. */
function defaultTo(version: () => string, ...types: any[]): void {
  for (const { prototype } of types) {
    const definitionOf = prototype._definition;
    prototype._definition = () => {
      const definition = definitionOf();
      return {
        ...definition,
        program: (...args: any[]) => ({ ...definition.program(...args), defaultVersion: version() }),
      };
    };
  }
}

if (isSealed) {
  defaultTo(() => PROMETHEUS_VERSION, Prometheus, PrometheusAgent, PrometheusNodeAgent);
  defaultTo(() => versionOfProgram('prometheus-node-exporter'), NodeExporter);
}

/** The sealed cluster reaches no registry, so it gets an image made of a local program. Others pull the real one. */
export async function loadImage(reference: string, program: string, path: string): Promise<void> {
  if (!isSealed) return;
  const tagged = reference.startsWith('localhost/') ? undefined : versionInTag(reference);
  if (tagged && !`${versionOfProgram(program)}.`.startsWith(`${tagged}.`)) {
    throw new Error(`${program} is version ${versionOfProgram(program)}, and cannot stand in for ${reference}`);
  }
  const { code, stderr } = await run(join(__dirname, '../cluster/cluster'), ['image', reference, program, path]);
  if (code !== 0) throw new Error(`Cannot load ${reference}: ${stderr}`);
}

/** Loads a program under the tag of its own version. */
export async function loadAsItsVersion(repository: string, program: string, path: string): Promise<void> {
  if (isSealed) await loadImage(`${repository}:v${versionOfProgram(program)}`, program, path);
}

/** Loads Node and each version of Prometheus. */
export async function loadBaseImages(): Promise<void> {
  await loadImage(IMAGES.node, 'node-24', '/usr/local/bin/node');
  for (const program of [process.env.PROMETHEUS_BIN ?? [], 'prometheus-3', 'prometheus-2'].flat())
    await loadAsItsVersion('quay.io/prometheus/prometheus', program, '/bin/prometheus');
}

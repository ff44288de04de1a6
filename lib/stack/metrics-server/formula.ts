// Fitted to five clusters reported in gardener/gardener issue 4018, where memory followed containers, not nodes.
export const BASE_MEMORY_MIB = 60;
export const MEMORY_PER_CONTAINER_KIB = 32;
/** The densest of the three large clusters there. */
export const CONTAINERS_PER_NODE = 50;

export const BASE_MILLICORES = 100;
export const MILLICORES_PER_NODE = 1;

const MIB_PER_GIB = 1024;

export function memoryRequestMib(containers: number): number {
  return BASE_MEMORY_MIB + Math.ceil((containers * MEMORY_PER_CONTAINER_KIB) / 1024);
}

export function cpuRequestMillicores(nodes: number): number {
  return Math.max(BASE_MILLICORES, nodes * MILLICORES_PER_NODE);
}

/** In whole gibibytes, with room for the cluster to triple before anyone edits its declared size. */
export function memoryLimitMib(requestMib: number): number {
  return Math.ceil((3 * requestMib) / MIB_PER_GIB) * MIB_PER_GIB;
}

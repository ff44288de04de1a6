import { listed, mapAt, maps, text } from './loose';

export interface Port {
  readonly name?: string;
  readonly number: number;
}

export interface ServicePort extends Port {
  /** The number or the name of the pods' port. */
  readonly target: number | string;
}

export function servicePorts(service: unknown): ServicePort[] {
  return maps(mapAt(service, 'spec').ports).map(({ name, port, targetPort }) => ({
    name: text(name),
    number: Number(port),
    target: text(targetPort) ?? Number(targetPort || port),
  }));
}

/** `http (8080), metrics (9102)` */
export function describePorts(ports: readonly Port[]): string {
  return listed(ports, ({ name, number }) => (name ? `${name} (${number})` : `${number} (unnamed)`)) || 'no port';
}

export function hasPort(ports: readonly Port[], wanted: string | number): boolean {
  return ports.some(({ name, number }) => wanted === name || wanted === number);
}

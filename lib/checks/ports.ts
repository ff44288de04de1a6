import { listed, mapAt, maps, number, text } from './loose';

export interface Port {
  readonly name?: string;
  readonly number: number;
}

export interface ServicePort extends Port {
  /** The number or the name of the pods' port. */
  readonly target: number | string;
  readonly udp: boolean;
}

export function servicePorts(service: unknown): ServicePort[] {
  return maps(mapAt(service, 'spec').ports).map(({ name, port, targetPort, protocol }) => ({
    name: text(name),
    number: number(port),
    target: text(targetPort) ?? number(targetPort || port),
    udp: protocol === 'UDP',
  }));
}

/** `http (8080), metrics (9102)` */
export function describePorts(ports: readonly Port[]): string {
  return (
    listed(ports, (port) => (port.name ? `${port.name} (${port.number})` : `${port.number} (unnamed)`)) || 'no port'
  );
}

export function hasPort(ports: readonly Port[], wanted: string | number): boolean {
  return ports.some((port) => wanted === port.name || wanted === port.number);
}

/** A port's name or number, from a field that takes either. */
export function portValue(value: unknown): string | number | undefined {
  return typeof value === 'number' ? value : text(value);
}

import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { type Fault, FAULTS, type FaultyProxy } from '../../support/faulty-proxy';
import { BAD_REGEX, basicAuth, namespace, rule, secret, serviceMonitor } from './objects';

export interface World {
  namespaces: string[];
  /** The labels that select a namespace. */
  selected: Record<string, string>;
  proxy: FaultyProxy;
  put(object: object): unknown;
  remove(object: object): unknown;
  restartSidecar(): Promise<void>;
}

const ACTIONS = [
  'plain',
  'plain',
  'guarded',
  'invalid',
  'remove',
  'secret',
  'no secret',
  'rule',
  'no rule',
  'label',
  'fault',
  'fault',
  'restart',
] as const;
const STEP = fc.record({
  action: fc.constantFrom(...ACTIONS),
  place: fc.nat(999),
  item: fc.nat(3),
  fault: fc.constantFrom(...(Object.keys(FAULTS) as Fault[])),
  victim: fc.constantFrom(/./, /servicemonitors/, /secrets/, /namespaces\?/),
  pauseMs: fc.nat(60),
});

/** Makes seeded changes amid seeded faults. Returns the jobs that the final state calls for, worked out by itself. */
export async function randomRun(world: World, seed: number, steps: number): Promise<string[]> {
  const monitors = new Map<string, string>();
  const secrets = new Set<string>();
  const selected = new Set(world.namespaces);
  for (const name of selected) await world.put(namespace(name, world.selected));

  for (const [i, step] of fc.sample(STEP, { seed, numRuns: steps, unbiased: true }).entries()) {
    const { action, item } = step;
    const where = world.namespaces[step.place % world.namespaces.length];
    const name = `random-${item}`;
    const key = `${where}/${name}`;
    if (action === 'plain' || action === 'guarded' || action === 'invalid') {
      const more = { plain: {}, guarded: basicAuth(name), invalid: BAD_REGEX }[action];
      await world.put(serviceMonitor(where, name, { path: `/step-${i}`, ...more }));
      monitors.set(key, action);
    } else if (action === 'remove') {
      await world.remove(serviceMonitor(where, name));
      monitors.delete(key);
    } else if (action === 'secret') {
      await world.put(secret(where, name, { user: `user-${i}`, pass: `pass-${i}` }));
      secrets.add(key);
    } else if (action === 'no secret') {
      await world.remove(secret(where, name, {}));
      secrets.delete(key);
    } else if (action === 'rule' || action === 'no rule') {
      await world[action === 'rule' ? 'put' : 'remove'](rule(where, name, `vector(${i})`));
    } else if (action === 'label') {
      await world.put(namespace(where, item > 0 ? world.selected : {}));
      selected[item > 0 ? 'add' : 'delete'](where);
    } else if (action === 'fault') {
      world.proxy.inject(step.fault, step.victim, item);
    } else if (item === 0) {
      await world.restartSidecar();
    }
    await sleep(step.pauseMs);
  }
  world.proxy.choose = () => undefined;
  const works = ([key, form]: [string, string]) =>
    selected.has(key.split('/')[0]) && (form === 'plain' || (form === 'guarded' && secrets.has(key)));
  return [...monitors]
    .filter(works)
    .map(([key]) => `serviceMonitor/${key}/0`)
    .sort();
}

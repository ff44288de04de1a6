import type { Configuration, Unit } from './unit';

/** Gives Prometheus a configuration. Resolves to its reason where it refuses. */
export type Attempt = (configuration: Configuration) => Promise<string | undefined>;

/**
 * Finds the units that Prometheus refuses, by adding the suspects to a configuration that it accepts: all at once,
 * then by halves. `good` may hold earlier versions of suspects, which go on being scraped until their turn comes.
 * Returns the largest configuration that was accepted.
 */
export async function addByHalves(
  good: Configuration,
  suspects: readonly Unit[],
  attempt: Attempt,
  blame: (unit: Unit, reason: string) => void,
): Promise<Configuration> {
  if (suspects.length === 0) return good;
  const replaced = new Set(suspects.map(({ fragment }) => fragment.key));
  const trial = { ...good, units: [...good.units.filter(({ fragment }) => !replaced.has(fragment.key)), ...suspects] };
  const reason = await attempt(trial);
  if (reason === undefined) return trial;
  if (suspects.length === 1) {
    blame(suspects[0], reason);
    return good;
  }
  const middle = Math.ceil(suspects.length / 2);
  const withFirstHalf = await addByHalves(good, suspects.slice(0, middle), attempt, blame);
  return addByHalves(withFirstHalf, suspects.slice(middle), attempt, blame);
}

import { Refusal } from '../../../src/model/refusal.ts';

/** The seeds of a property test. `PLACEMENT_RUNS` multiplies them, and `PLACEMENT_SEED` replays one. */
export function seeds(count: number) {
  const { PLACEMENT_SEED, PLACEMENT_RUNS = '1' } = process.env;
  if (PLACEMENT_SEED) return [Number(PLACEMENT_SEED)];
  return Array.from({ length: count * Number(PLACEMENT_RUNS) }, (_, index) => index + 1);
}

/** The refusal that a command ends in for lack of room, or null if it is accepted. */
export function missOf(command: () => unknown) {
  try {
    command();
    return null;
  } catch (error) {
    if (error instanceof Refusal && error.code === 'no-capacity') return error;
    throw error;
  }
}

export function leasesOf(site) {
  return [...site.state.records.leases.values()];
}

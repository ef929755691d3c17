import { admin, alice, amounts, bob, person, program } from '../../support/site.ts';
import { SELECTORS } from '../model/uses.ts';
import type { World } from '../model/world.ts';
import type { Random } from '../random.ts';

/** No notice or minimum run is longer. Times are short, so that things often meet in one second. */
export const LONGEST_SAFE_SECONDS = 60;

export const PEOPLE = [alice, bob, person('carol', 'red', 'lead')];

/** Is assigned copies and books nothing, so that no project's events give away a holder by naming him. */
export const GUEST = person('dave', 'red', 'reader');

/** A caller whom the API would let in. */
export function anyone(random: Random, world: World) {
  const enabled = PEOPLE.filter(({ user }) => world.find('users', user!)?.disabled === false);
  return random.pick([...enabled, program('blue'), admin]);
}

/** The caller and id for a command on one of these: mostly someone who may change it. */
export function target<T extends { id: string }>(random: Random, world: World, holdings: T[]) {
  if (holdings.length === 0) return undefined;
  return { caller: random.chance(0.3) ? anyone(random, world) : admin, holding: random.pick(holdings) };
}

/** Up to `most` seconds, often a multiple of ten. */
export function seconds(random: Random, least: number, most: number) {
  const any = random.int(least, most);
  return random.chance(0.7) ? Math.max(least, any - (any % 10)) : any;
}

export function slice(random: Random) {
  const cpu = random.pick([0.5, 1, 2, 4, 6]);
  const gpu = random.pick([0.25, 0.5, 1, 1, 2]);
  return amounts(
    random.pick([
      { cpu },
      { cpu },
      { cpu, memory: '12Gi' },
      { memory: '20Gi' },
      { ip: random.int(1, 3) },
      { gpu },
      { gpu, cpu },
      { storage: '400Gi' },
    ]),
  );
}

export function demand(random: Random) {
  const resources = random.maybe(0.7, slice(random));
  return {
    count: random.pick([1, 1, 1, 2, 2, 3]),
    ...(resources && { resources }),
    ...(resources?.gpu && random.chance(0.3) && { proportional: true }),
    ...(random.chance(0.4) && { where: random.pick(Object.keys(SELECTORS)) }),
  };
}

import { amounts } from '../../support/site.ts';
import { SELECTORS } from '../model/uses.ts';
import type { Random } from '../random.ts';
import { demand, GUEST } from './cast.ts';

function selector(random: Random) {
  return random.pick(Object.keys(SELECTORS));
}

function spread(random: Random) {
  return { [random.pick(['together', 'apart'])]: random.pick(['rack', 'host']) };
}

/** One of the terms that a reservation has and a job has not. */
export function term(random: Random): object {
  return random.pick([
    { count: 3, minCount: random.int(1, 2) },
    { prefer: selector(random) },
    { avoid: selector(random) },
    spread(random),
    { ...spread(random), group: 'web' },
    { group: 'web' },
    {
      numa: true,
      resources: amounts({ cpu: random.pick([0.5, 1, 3]), memory: random.pick(['4Gi', '20Gi']) }),
    },
    { numa: true },
    { standby: true },
    { standby: true, count: 1 },
    { items: { ip: [`ip${random.int(1, 6)}`] }, resources: amounts({ ip: random.int(1, 2) }) },
    { items: { gpu: [`${random.int(0, 2)}`] }, resources: amounts({ gpu: random.pick([0.5, 1, 2]) }) },
    { pinned: true },
    { count: 1, assignTo: [GUEST.user] },
  ]);
}

/** Takes a term away again, in an edit. */
export function droppedTerm(random: Random): object {
  const terms = [
    'minCount',
    'together',
    'apart',
    'group',
    'numa',
    'standby',
    'items',
    'pinned',
    'where',
    'assignTo',
  ];
  return { [random.pick(terms)]: null };
}

export function reservation(random: Random) {
  const terms = Array.from({ length: random.pick([0, 0, 1, 1, 2]) }, () => term(random));
  const spec = Object.assign(demand(random), ...terms);
  return spec.resources?.gpu ? spec : { ...spec, proportional: undefined };
}

export function reservations(random: Random) {
  return Array.from({ length: random.pick([1, 1, 1, 2]) }, () => reservation(random));
}

import type { Judge } from '../step.ts';
import * as capacity from './capacity.ts';
import * as fairness from './fairness.ts';
import * as faltering from './faltering.ts';
import * as grants from './grants.ts';
import * as inside from './inside.ts';
import * as jobs from './jobs.ts';
import * as leases from './leases.ts';
import * as limits from './limits.ts';
import * as memory from './memory.ts';
import * as owners from './owners.ts';
import * as people from './people.ts';
import * as placement from './placement.ts';
import * as reach from './reach.ts';
import * as refusals from './refusals.ts';
import * as series from './series.ts';
import * as waitlist from './waitlist.ts';

/** Every export of these files is a judge, or, if it takes no step, makes one that remembers. */
const AREAS = [
  grants,
  reach,
  faltering,
  capacity,
  placement,
  refusals,
  leases,
  limits,
  series,
  waitlist,
  jobs,
  inside,
  owners,
  fairness,
  people,
  memory,
];

export function newJudges(): Judge[] {
  return AREAS.flatMap((area) => Object.values(area)).map((each) => (each.length === 0 ? each() : each));
}

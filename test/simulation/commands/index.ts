import { putProject } from '../../../src/scheduler/people.ts';
import { admin } from '../../support/site.ts';
import type { Random } from '../random.ts';
import { request } from '../step.ts';
import { PEOPLE } from './cast.ts';
import { jobCommands } from './jobs.ts';
import { leaseCommands } from './leases.ts';
import { addUser, peopleCommands } from './people.ts';
import { addProvider, PROVIDER_NAMES, providerCommands } from './providers.ts';

export const COMMANDS = [...providerCommands, ...leaseCommands, ...jobCommands, ...peopleCommands];

/** What makes an empty site worth simulating. */
export function opening(random: Random) {
  return [
    ...['red', 'blue'].map((name) => request(putProject, admin, name)),
    ...PEOPLE.map(addUser),
    ...PROVIDER_NAMES.map((name) => addProvider(random, name)),
  ];
}

import { putProject } from '../../../src/scheduler/commands/people/projects.ts';
import { admin } from '../../support/site.ts';
import type { Random } from '../random.ts';
import { request } from '../step.ts';
import { adviceCommands } from './advice.ts';
import { GUEST, PEOPLE } from './cast.ts';
import { jobCommands } from './jobs.ts';
import { leaseCommands } from './leases.ts';
import { limitCommands } from './limits.ts';
import { maintenanceCommands } from './maintenance.ts';
import { addUser, peopleCommands } from './people.ts';
import { addProvider, PROVIDER_NAMES, providerCommands } from './providers.ts';
import { seriesCommands } from './series.ts';
import { waitlistCommands } from './waitlist.ts';

export const COMMANDS = [
  ...providerCommands,
  ...leaseCommands,
  ...seriesCommands,
  ...jobCommands,
  ...peopleCommands,
  ...limitCommands,
  ...adviceCommands,
  ...maintenanceCommands,
  ...waitlistCommands,
];

/** What makes an empty site worth simulating. */
export function opening(random: Random) {
  return [
    ...['red', 'blue'].map((name) => request(putProject, admin, name)),
    ...[...PEOPLE, GUEST].map(addUser),
    ...PROVIDER_NAMES.map((name) => addProvider(random, name)),
  ];
}

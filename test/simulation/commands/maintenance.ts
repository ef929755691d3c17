import {
  createMaintenance,
  deleteMaintenance,
} from '../../../src/scheduler/commands/providers/maintenance.ts';
import { admin } from '../../support/site.ts';
import type { World } from '../model/world.ts';
import type { Random } from '../random.ts';
import { type Generator, request } from '../step.ts';
import { seconds } from './cast.ts';
import { PROVIDER_NAMES } from './providers.ts';

function plan(random: Random, { now }: World) {
  return request(createMaintenance, admin, {
    where: random.chance(0.8) ? `name=${random.pick(PROVIDER_NAMES)}` : 'rack=a',
    start: now + seconds(random, 0, random.pick([0, 300])),
    durationSeconds: seconds(random, 1, 120),
    dryRun: random.chance(0.3),
  });
}

function callOff(random: Random, world: World) {
  const maintenance = random.pick(world.all('maintenance'));
  return maintenance && request(deleteMaintenance, admin, maintenance.id);
}

export const maintenanceCommands: Generator[] = [
  { weight: 2, make: plan },
  { weight: 0.5, make: callOff },
];

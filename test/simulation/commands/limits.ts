import { putProject } from '../../../src/scheduler/commands/people/projects.ts';
import { putSiteLimits } from '../../../src/scheduler/commands/settings.ts';
import { admin } from '../../support/site.ts';
import { UNIT } from '../model/hardware.ts';
import { SELECTORS } from '../model/uses.ts';
import type { Random } from '../random.ts';
import { type Generator, request } from '../step.ts';
import { seconds } from './cast.ts';

function limit(random: Random, now: number) {
  const amounts = random.pick<Record<string, number>>([
    { hosts: 1 },
    { hosts: 2, cpu: 12 },
    { cpu: 8 },
    { gpu: 2 },
  ]);
  const scaled = (by: number) =>
    Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [name, Math.round(amount * by)]));
  const perSeconds = seconds(random, 100, 600);
  const budget = { budget: { perSeconds, hours: scaled((UNIT * perSeconds) / 3600 / 2) } };
  const cap = { concurrent: scaled(UNIT) };
  return {
    ...random.pick<object>([
      budget,
      budget,
      cap,
      { ...budget, ...cap },
      { maxDurationSeconds: seconds(random, 60, 200) },
      { maxAheadSeconds: seconds(random, 50, 400) },
    ]),
    ...(random.chance(0.5) && { where: random.pick(Object.keys(SELECTORS)) }),
    ...(random.chance(0.5) && { waivableBy: random.pick(['lead', 'nobody']) }),
    ...(random.chance(0.3) && { perUser: true }),
    ...(random.chance(0.3) && { exemptWithinSeconds: seconds(random, 30, 200) }),
    ...(random.chance(0.3) && { from: now + seconds(random, -50, 150) }),
    ...(random.chance(0.3) && { until: now + seconds(random, 160, 500) }),
  };
}

export const limitCommands: Generator[] = [
  {
    weight: 0.7,
    make: (random, { now }) => request(putSiteLimits, admin, random.chance(0.4) ? [limit(random, now)] : []),
  },
  {
    weight: 2,
    make: (random, { now }) =>
      request(putProject, admin, random.pick(['red', 'blue']), {
        limits: Array.from({ length: random.int(0, 2) }, () => limit(random, now)),
      }),
  },
];

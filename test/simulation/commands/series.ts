import {
  confirmSeries,
  createSeries,
  deleteSeries,
  editSeries,
} from '../../../src/scheduler/commands/series.ts';
import type { World } from '../model/world.ts';
import type { Random } from '../random.ts';
import { type Generator, type Request, request } from '../step.ts';
import { anyone, demand, seconds, target } from './cast.ts';

function book(random: Random, world: World) {
  const start = world.now + seconds(random, 0, 200);
  const [count, interval] = [random.int(1, 4), seconds(random, 10, 150)];
  const input = {
    start,
    durationSeconds: seconds(random, 1, 100),
    reservations: [demand(random)],
    holdForSeconds: random.maybe(0.2, seconds(random, 10, 150)),
    repeat: `FREQ=SECONDLY;INTERVAL=${interval};COUNT=${count}`,
    timeZone: 'UTC',
    keepLocalEnd: count % 2 === 0,
    skipConflicts: random.chance(0.5),
  };
  const starts = Array.from({ length: count }, (_, index) => start + index * interval).map((at) => ({
    start: at,
    wallTime: at,
  }));
  return request(createSeries, anyone(random, world), input, starts);
}

function onSeries(
  weight: number,
  command: Request['command'],
  args = (_: Random): unknown[] => [],
): Generator {
  return {
    weight,
    make(random, world) {
      const { caller, holding } = target(random, world, world.all('series')) ?? {};
      return holding && request(command, caller!, holding.id, ...args(random));
    },
  };
}

export const seriesCommands: Generator[] = [
  { weight: 3, make: book },
  onSeries(1, editSeries, (random) => [{ durationSeconds: seconds(random, 1, 150) }]),
  onSeries(1, editSeries, (random) => [{ reservations: [{ position: 0, count: random.int(1, 3) }] }]),
  onSeries(1, confirmSeries),
  onSeries(0.5, deleteSeries),
];

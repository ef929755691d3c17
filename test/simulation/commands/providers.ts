import {
  deleteProvider,
  patchProvider,
  putProvider,
  putProviders,
} from '../../../src/scheduler/commands/providers/commands.ts';
import { admin, amounts, host, pool } from '../../support/site.ts';
import type { World } from '../model/world.ts';
import type { Random } from '../random.ts';
import { type Generator, request } from '../step.ts';

export const PROVIDER_NAMES = ['h1', 'h2', 'h3', 'h4', 'h5', 'addresses', 'disks'];

function gaps(random: Random) {
  return { cleaningSeconds: random.pick([0, 0, 10, 25]), reclaimMarginSeconds: random.pick([0, 0, 5, 20]) };
}

function ownership(random: Random) {
  return {
    owner: random.pick([null, null, null, 'red', 'red', 'blue']),
    openWithinSeconds: random.pick([0, 90, 300]),
  };
}

function cells(count: number) {
  const { memory } = amounts({ memory: '16Gi' });
  return Array.from({ length: count }, (_, cell) => ({ cpus: [2 * cell, 2 * cell + 1], memory }));
}

function described(random: Random, name: string) {
  const fields = { labels: { rack: random.pick(['a', 'b']) }, ...gaps(random), ...ownership(random) };
  const attachedTo = random.pick([null, 'rack=a', 'name in (h1,h2)']);
  if (name === 'disks') return pool(name, { storage: '1Ti' }, { ...fields, attachedTo });
  if (name === 'addresses') {
    const ip = Array.from({ length: random.pick([4, 6]) }, (_, index) => `ip${index + 1}`);
    return random.chance(0.8) ? pool(name, {}, { ...fields, items: { ip } }) : pool(name, { ip: 6 }, fields);
  }
  const resources = { cpu: random.pick([4, 8, 8]), memory: '32Gi', gpu: random.pick([0, 2, 4]) };
  return host(name, { resources, numa: cells(random.pick([0, 1, 2, 2])), ...fields });
}

export function addProvider(random: Random, name: string) {
  return request(putProvider, admin, described(random, name));
}

function patching(weight: number, patch: (random: Random) => object): Generator {
  return {
    weight,
    make: (random) => request(patchProvider, admin, random.pick(PROVIDER_NAMES), patch(random)),
  };
}

/** A name that comes twice is refused only after the first has been stored, so there is something to undo. */
function addSeveral(random: Random) {
  const inputs = [1, 2, 3].flatMap(() => addProvider(random, random.pick(PROVIDER_NAMES)).args);
  return request(putProviders, admin, inputs);
}

function replaceOne(random: Random, world: World) {
  const name = random.pick(PROVIDER_NAMES);
  const { driver, confirmWithinSeconds } = world.find('providers', name) ?? {};
  return request(putProvider, admin, { ...described(random, name), driver, confirmWithinSeconds });
}

export const providerCommands: Generator[] = [
  { weight: 0.7, make: addSeveral },
  { weight: 2, make: replaceOne },
  { weight: 1, make: (random) => request(deleteProvider, admin, random.pick(PROVIDER_NAMES)) },
  patching(1, (random) => ({ status: random.pick(['draining', 'down']) })),
  patching(3, () => ({ status: 'up' })),
  patching(1, (random) => ({
    resources: amounts(
      random.pick([{ cpu: 2 }, { cpu: 6 }, { cpu: 12 }, { memory: 0 }, { ip: 3 }, { gpu: 1 }]),
    ),
  })),
  patching(2, (random) => ({ downItems: random.pick([{ gpu: ['0'] }, { gpu: ['1'] }, { ip: ['ip1'] }]) })),
  patching(1.5, () => ({ downItems: { gpu: null, ip: null } })),
  patching(0.5, gaps),
  patching(0.5, ownership),
  patching(0.5, (random) => ({ labels: { rack: random.pick(['a', 'b', null]) } })),
];

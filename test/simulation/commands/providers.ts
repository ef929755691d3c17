import {
  deleteProvider,
  patchProvider,
  putProvider,
  putProviders,
} from '../../../src/scheduler/providers/commands.ts';
import { admin, amounts, host, pool } from '../../support/site.ts';
import type { Random } from '../random.ts';
import { type Generator, request } from '../step.ts';

export const PROVIDER_NAMES = ['h1', 'h2', 'h3', 'h4', 'h5', 'addresses'];

function gaps(random: Random) {
  return { cleaningSeconds: random.pick([0, 0, 10, 25]), reclaimMarginSeconds: random.pick([0, 0, 5, 20]) };
}

export function addProvider(random: Random, name: string) {
  const resources = { cpu: random.pick([4, 8, 8]), memory: '32Gi' };
  const fields = { labels: { rack: random.pick(['a', 'b']) }, ...gaps(random) };
  const input = name === 'addresses' ? pool(name, { ip: 6 }, fields) : host(name, { resources, ...fields });
  return request(putProvider, admin, input);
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

export const providerCommands: Generator[] = [
  { weight: 0.7, make: addSeveral },
  { weight: 2, make: (random) => addProvider(random, random.pick(PROVIDER_NAMES)) },
  { weight: 1, make: (random) => request(deleteProvider, admin, random.pick(PROVIDER_NAMES)) },
  patching(1, (random) => ({ status: random.pick(['draining', 'down']) })),
  patching(3, () => ({ status: 'up' })),
  patching(1, (random) => ({
    resources: amounts(random.pick([{ cpu: 2 }, { cpu: 6 }, { cpu: 12 }, { memory: 0 }, { ip: 3 }])),
  })),
  patching(0.5, gaps),
  patching(0.5, (random) => ({ labels: { rack: random.pick(['a', 'b', null]) } })),
];

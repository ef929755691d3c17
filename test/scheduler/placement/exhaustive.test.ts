import { expect, test } from 'vitest';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import { Random } from '../../simulation/random.ts';
import { alice } from '../../support/site.ts';
import { mixedLease, mixedSite } from './mixed-site.ts';
import { isFeasible, isSound } from './oracle.ts';
import { leasesOf, missOf, seeds } from './support.ts';

const MOST_COPIES = 9;

/** A new lease or an extension: the command, and the leases as they would be. */
function nextMove(random, site) {
  const leases = leasesOf(site);
  const target = leases.length > 0 && random.chance(0.25) && random.pick(leases);
  if (!target || target.reservations.some(({ pinned }) => pinned)) {
    const input = mixedLease(random);
    return { send: () => site.book(input), wanted: [...leases, input] };
  }
  const end = target.end + random.int(1, 4);
  const wanted = leases.map((each) => (each === target ? { ...each, end } : each));
  return { send: () => site.call(editLease, alice, target.id, { end }), wanted };
}

test('on small mixed sites a yes is never wrong, and a no is wrong only if it says that it may be', () => {
  const tally = { accepted: 0, moved: 0, refused: 0, unsure: 0, missed: 0 };
  for (const seed of seeds(150)) {
    const random = new Random(seed);
    const site = mixedSite(random);
    const providers = [...site.state.records.providers.values()];
    const copies = () =>
      leasesOf(site).flatMap((each) => each.reservations.flatMap((r) => r.allocations)).length;
    for (let turn = 0; turn < 14 && copies() < MOST_COPIES; turn++) {
      const { send, wanted } = nextMove(random, site);
      const [before, seq] = [leasesOf(site), site.log.length];
      const miss = missOf(send);
      const context = `PLACEMENT_SEED=${seed}, turn ${turn}`;
      if (!miss) {
        expect(isSound(providers, leasesOf(site)), context).toBe(true);
        tally[site.log.slice(seq).some(({ event }) => event === 'lease.moved') ? 'moved' : 'accepted']++;
        continue;
      }
      expect(leasesOf(site), context).toEqual(before);
      const isWrong = isFeasible(providers, wanted);
      expect(isWrong && miss.extras.exhaustive, context).toBe(false);
      tally[isWrong ? 'missed' : miss.extras.exhaustive ? 'refused' : 'unsure']++;
    }
  }
  if (process.env.PLACEMENT_RUNS) console.log(tally);
  if (process.env.PLACEMENT_SEED) return;
  expect(tally.moved).toBeGreaterThan(20);
  expect(tally.unsure + tally.missed).toBeLessThan(tally.refused / 20);
});

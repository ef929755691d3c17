import { describe, expect, it } from 'vitest';
import { allocationsOf } from '../../../src/model/lease.ts';
import { Random } from '../../simulation/random.ts';
import { bob, HOUR, hosts, lease, providersOf, Site } from '../../support/site.ts';
import { leasesOf, missOf, seeds } from './support.ts';

const GPU_HOST = { resources: { cpu: 64, gpu: 8 } };

function booking(fields) {
  return lease(HOUR, 5 * HOUR, { reservations: [fields] });
}

/** A site with pending slices of these numbers of GPUs on each host. */
function scattered(sizesOnHosts: number[][], fields = {}) {
  const site = new Site(hosts(sizesOnHosts.length, GPU_HOST));
  for (const [index, sizes] of sizesOnHosts.entries())
    for (const gpu of sizes)
      site.book(booking({ resources: { gpu }, prefer: `name=h${index + 1}`, ...fields }));
  return site;
}

function movesOf(site) {
  return site.events().filter(({ event }) => event === 'lease.moved');
}

function expectNoGpuTwice(site) {
  const gpus = leasesOf(site)
    .flatMap(allocationsOf)
    .flatMap(({ provider, whole, items }) =>
      whole
        ? Array.from({ length: 8 }, (_, at) => `${provider} ${at}`)
        : items!.gpu!.map((name) => `${provider} ${name}`),
    );
  expect(new Set(gpus).size).toBe(gpus.length);
}

describe('pending slices that leave a little room on every host', () => {
  it.each([8, 17, 64, 600])('are repacked for 8 GPUs on one of %i hosts, and few of them move', (count) => {
    const site = scattered(Array(count).fill([4, 2, 1]));
    site.book(booking({ resources: { gpu: 8 } }), bob);
    expectNoGpuTwice(site);
    expect(new Set(movesOf(site).flatMap(({ record }) => providersOf(record))).size).toBeLessThan(8);
  });

  it('are repacked for whole hosts, as many as the totals allow', () => {
    const site = scattered(Array(40).fill([4, 2, 1]));
    expect(providersOf(site.book(booking({ count: 5 }), bob))).toHaveLength(5);
    expectNoGpuTwice(site);
    expect(missOf(() => site.book(booking({ resources: { gpu: 1 } })))?.extras.exhaustive).toBe(true);
  });

  it('are repacked when only two hosts together can take more', () => {
    const site = scattered(Array(30).fill([3, 2, 2]));
    site.book(booking({ resources: { gpu: 8 } }), bob);
    expectNoGpuTwice(site);
  });

  it.each([
    ['they are pinned', [4, 2, 1], { pinned: true }],
    ['no tighter packing exists', [3, 3], {}],
  ])('stay where they are if %s', (_, sizes, fields) => {
    const site = scattered(Array(30).fill(sizes), fields);
    const before = leasesOf(site);
    expect(missOf(() => site.book(booking({ resources: { gpu: 8 } }), bob))).not.toBeNull();
    expect(leasesOf(site)).toEqual(before);
  });

  it('are repacked whenever the totals allow, if their sizes are powers of two', () => {
    for (const seed of seeds(6)) {
      const random = new Random(seed);
      const patterns = [
        [4, 2, 1],
        [4, 2],
        [4, 4],
        [2, 2, 2, 1],
        [4, 1, 1, 1],
        [2, 2, 2],
      ];
      const sizes = Array.from({ length: random.int(18, 40) }, () => random.pick(patterns));
      const site = scattered(sizes);
      const free = 8 * sizes.length - sizes.flat().reduce((sum, gpu) => sum + gpu);
      for (let left = free; left >= 8; left -= 8)
        expect(
          missOf(() => site.book(booking({ resources: { gpu: 8 } }))),
          `PLACEMENT_SEED=${seed}`,
        ).toBeNull();
      expectNoGpuTwice(site);
    }
  });
});

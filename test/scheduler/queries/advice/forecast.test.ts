import { describe, expect, it } from 'vitest';
import { hypotheticalLease } from '../../../../src/scheduler/commands/leases/create.ts';
import { createMaintenance } from '../../../../src/scheduler/commands/providers/maintenance.ts';
import { forecast } from '../../../../src/scheduler/queries/advice/forecast.ts';
import { finish } from '../../../../src/scheduler/state/work.ts';
import { admin, alice, bob, host, job, lease, pool, Site, T0 } from '../../../support/site.ts';

function foretold(site, reservations, options = {}) {
  return finish(forecast(site, hypotheticalLease(site, alice, lease(10, 20, { reservations })), options));
}

const inRack = (name, rack) => host(name, { labels: { rack } });

/** For each filter: the providers, the bag, and what is done first. The provider `x` is the one that it drops. */
const CASES = [
  ['selector', 'its rack is "a"', [inRack('x', 'a')], [{ where: 'rack=b' }]],
  ['kind', 'it is a pool', [pool('x', { storage: '1Ti' })], [{}]],
  ['status', 'it is draining', [host('x', { status: 'draining' })], [{}]],
  ['size', 'it has 8 cpu, and a copy needs 9', [host('x')], [{ resources: { cpu: 9 } }]],
  [
    'size',
    'it has 1 gpu',
    [host('x', { resources: { gpu: 2 }, downItems: { gpu: ['0'] } })],
    [{ resources: { gpu: 2 } }],
  ],
  ['numa', 'no NUMA cells', [host('x')], [{ numa: true, resources: { cpu: 1 } }]],
  ['items', 'no working ip b', [pool('x', {}, { items: { ip: ['a'] } })], [{ items: { ip: ['b'] } }]],
  [
    'maintenance',
    'under maintenance',
    [host('x')],
    [{}],
    (site) => site.call(createMaintenance, admin, { where: '', start: T0 + 15, end: T0 + 30 }),
  ],
  ['busy', 'no room at 2027-03-01T00:00:15Z', [host('x')], [{}], (site) => site.book(lease(15, 30), bob)],
  [
    'jobs',
    'before 2027-03-01T00:01:00Z',
    [host('x')],
    [{}],
    (site) => site.submit(job({ noticeSeconds: 60 })),
  ],
  [
    'reach',
    'must reach',
    [host('x'), pool('p', { ip: 1 }, { attachedTo: 'rack=a' })],
    [{ resources: { ip: 1 } }, {}],
  ],
  ['together', 'rack', [inRack('h', 'a'), inRack('x', 'b')], [{ count: 2, together: 'rack' }]],
  ['apart', 'rack', [inRack('h', 'a'), inRack('x', 'a')], [{ count: 2, apart: 'rack' }]],
] as const;

describe.each(CASES)('the filter %s', (filter, reason, providers, reservations, prepare?) => {
  function prepared() {
    const site = new Site([...providers]);
    prepare?.(site);
    return site;
  }

  it(`says "${reason}"`, () => {
    const { fits, exhaustive, reservations: results } = foretold(prepared(), reservations);
    expect([fits, exhaustive]).toEqual([false, true]);
    expect(results.at(-1)!.rejected).toContainEqual({
      provider: 'x',
      filter,
      reason: expect.stringContaining(reason),
      ...(['busy', 'maintenance'].includes(filter) && { at: '2027-03-01T00:00:15Z' }),
    });
    expect(results.at(-1)!.rejectedBy[filter]).toBe(1);
  });

  it('can be ignored, which holds nothing', () => {
    const site = prepared();
    expect(foretold(site, reservations, { ignoreFilters: [filter] }).fits).toBe(true);
    expect(foretold(site, reservations).fits).toBe(false);
  });
});

it('counts a provider under the first filter that drops it, and not at all if it took a copy', () => {
  const site = new Site([host('both', { status: 'down', resources: { cpu: 1 } }), host('used')]);
  const [result] = foretold(site, [{ count: 5, resources: { cpu: 4 } }]).reservations;
  expect(result).toMatchObject({ requested: 5, possible: 2, rejectedBy: { status: 1 } });
  expect(result!.rejected).toHaveLength(1);
});

it('ranks candidates, up to the limit', () => {
  const site = new Site([host('large', { resources: { cpu: 64 } }), host('small'), inRack('wanted', 'a')]);
  const [result] = foretold(site, [{ prefer: 'rack=a' }], { suggestionLimit: 2 }).reservations;
  expect(result!.candidates.map(({ provider }) => provider)).toEqual(['wanted', 'small']);
});

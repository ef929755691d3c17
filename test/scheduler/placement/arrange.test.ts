import { describe, expect, it } from 'vitest';
import { allocationsOf } from '../../../src/model/lease.ts';
import { editLease } from '../../../src/scheduler/commands/leases/edit.ts';
import {
  alice,
  amounts,
  bob,
  host,
  hosts,
  job,
  lease,
  pool,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../support/site.ts';

const book = (site, ...reservations) => site.book(lease(10, 20, { reservations }));
const itemsOf = (booked, name = 'gpu') => allocationsOf(booked).map(({ items }) => items![name]);
const racks = (...names) => names.map((rack, index) => host(`h${index + 1}`, { labels: { rack } }));
const GI = 2 ** 30;

describe('items', () => {
  it('are named in a whole host too, less those that are down', () => {
    const site = new Site([host('h1', { resources: { gpu: 3 }, downItems: { gpu: ['1'] } })]);
    expect(itemsOf(book(site, {}))).toEqual([['0', '2']]);
  });

  it('are given to the copies in order, and the rest chosen freely', () => {
    const site = new Site([pool('net', {}, { items: { ip: ['a', 'b', 'c'] } })]);
    expect(itemsOf(book(site, { count: 3, resources: { ip: 1 }, items: { ip: ['c', 'a'] } }), 'ip')).toEqual([
      ['c'],
      ['a'],
      ['b'],
    ]);
  });

  it('are taken from a pending lease that did not name them, and not from one that did', () => {
    const site = new Site([pool('net', {}, { items: { ip: ['a', 'b', 'c'] } })]);
    const any = book(site, { resources: { ip: 1 } });
    book(site, { items: { ip: ['a'] } });
    expect(itemsOf(site.lease(any), 'ip')).toEqual([['b']]);
    expect(refusalOf(() => book(site, { items: { ip: ['a'] } })).code).toBe('no-capacity');
  });

  it('are repacked when fractions would fit no other way', () => {
    const site = new Site([host('h1', { resources: { gpu: 2 } })]);
    for (const gpu of [0.4, 0.4, 0.6, 0.6]) book(site, { resources: { gpu } });
    expect(site.events().filter(({ event }) => event === 'lease.moved')).toHaveLength(1);
  });

  it('that a job has borrowed are the last that a lease takes', () => {
    const site = new Site([host('h1', { resources: { gpu: 2 } })]);
    const borrower = site.submit(job({ resources: { gpu: 1 }, noticeSeconds: 60 }));
    const booked = book(site, { resources: { gpu: 1 } });
    expect([borrower.run!.allocations[0]!.items!.gpu, ...itemsOf(booked), booked.readyAt]).toEqual([
      ['0'],
      ['1'],
      T0 + 10,
    ]);
  });

  it('stay with a started lease that grows', () => {
    const site = new Site([host('h1', { resources: { gpu: 4 } })]);
    const booked = site.book(lease(0, 20, { reservations: [{ items: { gpu: ['2'] } }] }));
    const reservations = [{ id: booked.reservations[0]!.id, items: null, resources: amounts({ gpu: 2 }) }];
    expect(itemsOf(site.call(editLease, alice, booked.id, { reservations }))).toEqual([['2', '0']]);
  });
});

describe('a slice', () => {
  const numa = [0, 1].map((cell) => ({ cpus: [0, 1, 2, 3].map((cpu) => 4 * cell + cpu), memory: 16 * GI }));

  it.each([
    [{ gpu: 2 }, { gpu: 2, cpu: 16, memory: '128Gi' }],
    [{ gpu: 0.5 }, { gpu: 0.5, cpu: 4, memory: '32Gi' }],
    [
      { gpu: 2, cpu: 1 },
      { gpu: 2, cpu: 1, memory: '128Gi' },
    ],
  ])('in proportion to %o is %o', (resources, expected) => {
    const site = new Site([host('h1', { resources: { gpu: 8, cpu: 64, memory: '512Gi' } })]);
    expect(allocationsOf(book(site, { resources, proportional: true }))[0]!.resources).toEqual(
      amounts(expected),
    );
  });

  it.each([
    ['one cell when that holds it', { cpu: 4, memory: '16Gi' }, [[4, 16]]],
    [
      'two for its cores, with memory beside them',
      { cpu: 6, memory: '12Gi' },
      [
        [4, 8],
        [2, 4],
      ],
    ],
    [
      'two for its memory',
      { cpu: 1, memory: '20Gi' },
      [
        [1, 16],
        [0, 4],
      ],
    ],
  ])('is pinned to %s', (_, resources, expected) => {
    const [allocation] = allocationsOf(book(new Site(hosts(1, { numa })), { resources, numa: true }));
    expect(allocation!.numa!.map(({ cpus, memory }) => [cpus.length, memory / GI])).toEqual(expected);
  });
});

describe('copies', () => {
  it('are as many as fit above minCount, with moves counted', () => {
    const site = new Site(hosts(4));
    site.book(lease(5, 14, { reservations: [{ prefer: 'name=h1' }] }), bob);
    site.book(lease(16, 25, { reservations: [{ prefer: 'name=h2' }] }), bob);
    expect(providersOf(book(site, { count: 4, minCount: 1 }))).toHaveLength(3);
  });

  it('of an earlier reservation leave a later one its minimum', () => {
    const { reservations } = book(new Site(hosts(4)), { count: 4, minCount: 1 }, { count: 4, minCount: 2 });
    expect(reservations.map(({ allocations }) => allocations.length)).toEqual([2, 2]);
  });

  it('keep apart across the overlapping leases of one project and group', () => {
    const site = new Site(racks('a', 'a', 'b'));
    const spread = { apart: 'rack', group: 'db', resources: { cpu: 1 } };
    expect([book(site, spread), book(site, spread)].flatMap(providersOf)).toEqual(['h1', 'h3']);
    expect(refusalOf(() => book(site, spread)).code).toBe('no-capacity');
    expect(site.book(lease(20, 30, { reservations: [spread] })).status).toBe('pending');
    expect(site.book(lease(10, 20, { reservations: [spread] }), bob).status).toBe('pending');
  });

  it('bring their group along to a rack that holds them all', () => {
    const site = new Site(racks('a', 'b', 'b'));
    const first = book(site, { together: 'rack', group: 'mpi' });
    const second = book(site, { together: 'rack', group: 'mpi' });
    expect([site.lease(first), second].flatMap(providersOf).sort()).toEqual(['h2', 'h3']);
  });

  it('each have their standby on another host', () => {
    const booked = book(new Site(hosts(2)), { count: 2, standby: true, resources: { cpu: 1 } });
    expect(allocationsOf(booked).map(({ provider, role }) => [provider, role])).toEqual([
      ['h1', undefined],
      ['h1', undefined],
      ['h2', 'standby'],
      ['h2', 'standby'],
    ]);
  });
});

describe('a move', () => {
  function blocked(policy = {}) {
    const site = new Site(hosts(2), policy);
    const mine = site.book(lease(0, 10, { reservations: [{ prefer: 'name=h1' }] }));
    const theirs = site.book(lease(10, 200, { reservations: [{ prefer: 'name=h1' }] }), bob);
    return { site, theirs, extend: () => site.call(editLease, alice, mine.id, { end: T0 + 15 }) };
  }

  it('is announced to its holder, and names nobody', () => {
    const { site, theirs, extend } = blocked();
    extend();
    expect(site.events(theirs).at(-1)).toMatchObject({ event: 'lease.moved', actor: 'system:scheduler' });
  });

  it('is not made if the lease would be ready later', () => {
    const { site, extend } = blocked();
    site.submit(job({ where: 'name=h2', noticeSeconds: 60 }));
    expect(refusalOf(extend).code).toBe('no-capacity');
  });

  it('is not made on a site that forbids it', () => {
    expect(refusalOf(blocked({ makeRoom: false }).extend).extras.exhaustive).toBe(false);
  });
});

it.each([
  ['minCount', { count: 1, minCount: 2 }],
  ['proportional', { proportional: true }],
  ['resources.gpu', { resources: { gpu: 1.5 } }],
  ['items.gpu', { resources: { gpu: 1 }, items: { gpu: ['0', '1'] } }],
  ['items.gpu', { items: { gpu: ['0', '0'] } }],
  ['apart', { together: 'rack', apart: 'rack' }],
  ['standby', { together: 'host', standby: true }],
  ['numa', { numa: true, resources: { gpu: 1 } }],
  ['assignTo', { assignTo: ['nobody'] }],
])('refuses terms that disagree, at %s', (field, reservation) => {
  expect(refusalOf(() => book(new Site(hosts(1)), reservation)).extras.errors).toMatchObject([
    { path: `reservations.0.${field}` },
  ]);
});

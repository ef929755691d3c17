import { describe, expect, it } from 'vitest';
import { BOUNDS } from '../../../../src/model/bounds.ts';
import {
  DAY,
  HOUR,
  host,
  hosts,
  lease,
  MINUTE,
  pool,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../../support/site.ts';

function slices(count, resources) {
  return { reservations: [{ count, resources }] };
}

describe('a lease', () => {
  it('gets one allocation for each copy of each reservation, from hosts and pools', () => {
    const site = new Site([
      ...hosts(2),
      host('big', { labels: { model: 'H100' } }),
      pool('disks', { storage: '50Ti' }),
    ]);
    const reservations = [
      { count: 4, resources: { cpu: 4 } },
      { where: 'model=H100' },
      { resources: { storage: '20Ti' } },
    ];
    const booked = site.book(lease(HOUR, DAY, { reservations }));
    expect(booked).toMatchObject({
      status: 'pending',
      readyAt: T0 + HOUR,
      degraded: false,
      version: 1,
      project: 'red',
    });
    expect(providersOf(booked).sort()).toEqual(['big', 'disks', 'h1', 'h1', 'h2', 'h2']);
  });

  it('is granted whole or not at all', () => {
    const site = new Site([...hosts(1), pool('disks', { storage: '1Ti' })]);
    const greedy = lease(0, HOUR, { reservations: [{}, { resources: { storage: '2Ti' } }] });
    expect(refusalOf(() => site.book(greedy)).code).toBe('no-capacity');
    expect(site.book(lease(0, HOUR)).status).toBe('active');
  });

  it.each([
    ['begins where another ends', {}, lease(100, 200), lease(200, 300)],
    ['ends where another begins', {}, lease(100, 200), lease(0, 100)],
    ['begins once cleaning is over', { cleaningSeconds: 30 }, lease(100, 200), lease(230, 300)],
    [
      'takes the rest of a host',
      {},
      lease(0, 99, slices(1, { cpu: 7.5 })),
      lease(0, 99, slices(1, { cpu: '500m' })),
    ],
    ['asks zero of a class that is missing', {}, lease(0, 1), lease(1, 99, slices(1, { cpu: 1, gpu: 0 }))],
  ])('is accepted when it %s', (_, fields, first, second) => {
    const site = new Site(hosts(1, fields));
    site.book(first);
    expect(providersOf(site.book(second))).toEqual(['h1']);
  });

  it.each([
    ['shares one second with another', {}, lease(100, 200), lease(199, 300)],
    ['begins during cleaning', { cleaningSeconds: 30 }, lease(100, 200), lease(229, 300)],
    ['leaves no time to clean for the next', { cleaningSeconds: 30 }, lease(100, 200), lease(0, 71)],
    ['wants a whole host that holds a slice', {}, lease(0, 99, slices(1, { cpu: 0.001 })), lease(0, 99)],
    [
      'wants a slice of a host that is leased whole',
      {},
      lease(0, 99),
      lease(0, 99, slices(1, { cpu: 0.001 })),
    ],
    [
      'is a thousandth too large',
      {},
      lease(0, 99, slices(1, { cpu: 7.5 })),
      lease(0, 99, slices(1, { cpu: 0.501 })),
    ],
    [
      'has no end, before a later booking',
      {},
      lease(DAY, 2 * DAY),
      lease(0, null, { renewWithinSeconds: 60 }),
    ],
    ['asks for a class that is missing', {}, lease(0, 1), lease(1, 99, slices(1, { gpu: 1 }))],
    ['overlaps a hold', {}, lease(0, 99, { holdForSeconds: 60 }), lease(50, 150)],
  ])('finds no capacity when it %s', (_, fields, first, second) => {
    const site = new Site(hosts(1, fields));
    site.book(first);
    expect(refusalOf(() => site.book(second)).code).toBe('no-capacity');
  });

  it.each([
    ['a pool as a whole host', [pool('net', { ip: 4 })], {}],
    ['one copy from two providers', hosts(2), slices(1, { cpu: 9 })],
    ['a draining host', hosts(1, { status: 'draining' }), {}],
    ['a host that is down', hosts(1, { status: 'down' }), {}],
  ])('never takes %s', (_, providers, fields) => {
    expect(refusalOf(() => new Site(providers).book(lease(0, HOUR, fields))).code).toBe('no-capacity');
  });

  it('starts now if its start is up to five minutes past, and counts its duration from that start', () => {
    const booked = new Site(hosts(1)).book(lease(-5 * MINUTE, 0, { end: undefined, durationSeconds: HOUR }));
    expect(booked).toMatchObject({ status: 'active', start: T0, end: T0 + 55 * MINUTE });
  });

  it.each([
    ['a start over five minutes past', lease(-301, HOUR), 'in the past'],
    ['an empty window', lease(HOUR, HOUR), 'is not after the start'],
    ['a window that is over', lease(-60, 0), 'is not after'],
    ['both end and duration', lease(0, HOUR, { durationSeconds: HOUR }), 'not both'],
    ['neither end nor duration', lease(0, HOUR, { end: undefined }), 'give end or duration'],
    ['no end and no renewWithin', lease(0, null), 'only with renewWithin'],
    ['an end past the horizon', lease(0, BOUNDS.horizonSeconds + 1), 'horizon'],
    ['no reservations', lease(0, HOUR, { reservations: [] }), 'at least one'],
    ['nothing of anything', lease(0, HOUR, slices(1, { cpu: 0 })), 'asks for nothing'],
    ['too many copies', lease(0, HOUR, slices(BOUNDS.copies + 1, { cpu: 1 })), 'copies'],
  ])('is invalid with %s', (_, input, cause) => {
    const refusal = refusalOf(() => new Site(hosts(1)).book(input));
    expect([refusal.code, refusal.message]).toEqual(['invalid-request', expect.stringContaining(cause)]);
  });
});

it('copies go to hosts alone when the pool that ranks first is out of their reach', () => {
  const near = pool('near', { storage: '1Ti' }, { attachedTo: 'rack=a' });
  const site = new Site([near, ...hosts(2, { resources: { storage: '1Ti' } })]);
  const reservations = [{ count: 2, resources: { storage: '1Ti' }, prefer: 'name=near' }];
  expect(providersOf(site.book(lease(0, HOUR, { reservations }))).sort()).toEqual(['h1', 'h2']);
});

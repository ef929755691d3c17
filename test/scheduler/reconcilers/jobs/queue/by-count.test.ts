import { expect, it } from 'vitest';
import { deleteJob } from '../../../../../src/scheduler/commands/jobs.ts';
import { createMaintenance } from '../../../../../src/scheduler/commands/providers/maintenance.ts';
import { Random } from '../../../../simulation/random.ts';
import {
  admin,
  bob,
  DAY,
  HOUR,
  host,
  hosts,
  job,
  lease,
  providersOf,
  Site,
  T0,
} from '../../../../support/site.ts';
import { leasesOf, missOf, seeds } from '../../../placement/support.ts';

function onePiece(durationSeconds, fields = {}) {
  return job({ durationSeconds, onReclaim: 'requeue', noticeSeconds: 0, ...fields });
}

function bookOn(site, name, from, to, fields = {}) {
  return site.book(lease(from, to, { reservations: [{ prefer: `name=${name}`, ...fields }] }));
}

function startOf(site, made) {
  return site.history(made).find(([event]) => event === 'job.running')?.[1];
}

it.each([
  ['moves a lease to a host that is vacant by then', HOUR, {}, 'running', 'h2'],
  ['waits if no host is', 3 * HOUR, {}, 'queued', 'h1'],
  ['waits if the lease is pinned', HOUR, { pinned: true }, 'queued', 'h1'],
])('a job that must run in one piece %s', (_, busySeconds, fields, status, leased) => {
  const site = new Site(hosts(2));
  const booked = site.book(lease(2 * HOUR, DAY, { reservations: [fields] }));
  site.submit(job({ durationSeconds: busySeconds }));
  const made = site.submit(job({ durationSeconds: 5 * HOUR, onReclaim: 'requeue' }));
  expect([made.status, providersOf(site.lease(booked))]).toEqual([status, [leased]]);
});

it.each([
  ['starts once one of them has moved', {}, 'running'],
  ['waits on a site that never moves leases', { makeRoom: false }, 'queued'],
])('a job between two short leases on two hosts %s', (_, policy, status) => {
  const site = new Site(hosts(2), policy);
  bookOn(site, 'h1', HOUR, 2 * HOUR);
  bookOn(site, 'h2', 2 * HOUR, 3 * HOUR);
  expect(site.submit(onePiece(5 * HOUR))).toMatchObject({ status });
});

it('a job that can be shelved gets its minimum run by count', () => {
  const site = new Site(hosts(2));
  bookOn(site, 'h1', 100, 200);
  bookOn(site, 'h2', 200, 300);
  expect(site.submit(job({ minRunSeconds: 600 }))).toMatchObject({
    status: 'running',
    run: { expectedUntil: null },
  });
});

it('leases are swapped within each model, and around maintenance that closes every host', () => {
  const site = new Site(['a1', 'b1', 'a2', 'b2'].map((name) => host(name, { labels: { model: name[0] } })));
  site.call(createMaintenance, admin, { where: 'model', start: T0 + 6 * HOUR, end: T0 + 7 * HOUR });
  const booked = ['a1', 'b1', 'a2', 'b2'].map((name, at) =>
    bookOn(site, name, (at + 1) * HOUR, (at + 2) * HOUR, { where: `model=${name[0]}` }),
  );
  expect(site.submit(onePiece(5.5 * HOUR, { count: 2 })).status).toBe('running');
  expect(booked.map((each) => providersOf(site.lease(each))[0]![0]).join('')).toBe('abab');
});

/** Three hosts, of which two can be had by count from 1:00 on, although no two stay free until 4:00. */
function headBetweenLeases() {
  const site = new Site(hosts(3));
  site.submit(onePiece(HOUR, { count: 2 }));
  bookOn(site, 'h1', 2 * HOUR, 3 * HOUR);
  bookOn(site, 'h2', 3 * HOUR, 4 * HOUR);
  return { site, head: site.submit(onePiece(5 * HOUR, { count: 2 })) };
}

it.each([
  ['a job of a whole host that ends in time', onePiece(2 * HOUR), 'running'],
  ['one that would end a second late', onePiece(2 * HOUR + 1), 'queued'],
  ['a long job on part of a host', onePiece(DAY, { resources: { cpu: 1 } }), 'queued'],
  ['a job that can be recalled', job(), 'running'],
])('a head claims its first start by count, and is not delayed by %s', (_, later, status) => {
  const { site, head } = headBetweenLeases();
  expect(site.submit(later).status).toBe(status);
  site.runTo(DAY);
  expect(startOf(site, head)).toBe(HOUR);
});

it('what was kept for a head is lent once a booking puts that head off', () => {
  const site = new Site(hosts(2));
  site.submit(onePiece(HOUR));
  site.submit(onePiece(5 * HOUR, { count: 2 }));
  const later = site.submit(onePiece(3 * HOUR));
  expect(later.status).toBe('queued');
  site.book(lease(4 * HOUR, 5 * HOUR));
  expect(site.job(later).status).toBe('running');
});

it('a running job is spared when only a swap takes a new lease off its host', () => {
  const site = new Site(hosts(2));
  const running = site.submit(onePiece(3 * HOUR));
  bookOn(site, 'h2', 4 * HOUR, 6 * HOUR);
  const long = site.book(lease(HOUR, 5 * HOUR));
  expect(providersOf(site.lease(long))).toEqual(['h2']);
  site.runTo(DAY);
  expect(site.job(running)).toMatchObject({ status: 'expired', reclaims: 0 });
});

it('on interchangeable hosts a job starts exactly when it fits by count, and then runs to its end', () => {
  const tally = { started: 0, waited: 0, moves: 0 };
  for (const seed of seeds(25)) {
    const random = new Random(seed);
    const size = random.int(2, 10);
    const site = new Site(hosts(size));
    const spans: { start: number; end: number; count: number }[] = [];
    const fits = ({ start, end, count }) =>
      Array.from({ length: end - start }, (_, at) => start + at).every(
        (time) =>
          spans.reduce(
            (sum, span) => sum + (span.start <= time && time < span.end ? span.count : 0),
            count,
          ) <= size,
      );
    const started: { id: string }[] = [];
    for (let now = 0; now < 60; now++) {
      site.runTo(now);
      const start = now + random.int(1, 25);
      const booking = { start, end: start + random.int(1, 5), count: random.int(1, 3) };
      const book = () => site.book(lease(start, booking.end, { reservations: [{ count: booking.count }] }));
      if (fits(booking) && !missOf(book)) spans.push(booking);
      const run = { start: now, end: now + random.int(1, 15), count: random.int(1, Math.min(3, size)) };
      const made = site.submit(onePiece(run.end - now, { count: run.count }));
      expect(made.status, `PLACEMENT_SEED=${seed}, at ${now}`).toBe(fits(run) ? 'running' : 'queued');
      tally[made.run ? 'started' : 'waited']++;
      if (made.run) {
        spans.push(run);
        started.push(made);
      } else site.call(deleteJob, bob, made.id);
    }
    site.runTo(100);
    expect(
      started.filter((each) => site.job(each).reclaims > 0),
      `PLACEMENT_SEED=${seed}`,
    ).toEqual([]);
    expect(leasesOf(site)).toEqual([]);
    tally.moves += site.events().filter(({ event }) => event === 'lease.moved').length;
  }
  expect(Math.min(...Object.values(tally))).toBeGreaterThan(0);
});

import { describe, expect, it } from 'vitest';
import { releaseJob } from '../../../../src/scheduler/commands/jobs.ts';
import { confirmLease, deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { patchProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  amounts,
  bob,
  DAY,
  HOUR,
  hosts,
  job,
  lease,
  refusalOf,
  Site,
  T0,
} from '../../../support/site.ts';

function lent(fields = {}, hostFields = {}) {
  const site = new Site(hosts(1, hostFields));
  return [site, site.submit(job({ noticeSeconds: 60, ...fields }))] as const;
}

function cores(cpu, memory?) {
  return { resources: { cpu, ...(memory && { memory }) } };
}

describe('a lease booked ahead', () => {
  it.each([0, 30])('has its host back %i seconds before its start, as the margin says', (margin) => {
    const [site, borrower] = lent({}, { reclaimMarginSeconds: margin });
    const booked = site.book(lease(HOUR, 2 * HOUR));
    site.runTo(HOUR - margin - 60);
    expect(site.job(borrower)).toMatchObject({ status: 'reclaiming', run: { deadline: T0 + HOUR - margin } });
    site.runTo(DAY);
    expect(site.history(booked)).toContainEqual(['lease.active', HOUR]);
    expect(site.history(borrower).slice(-2)).toEqual([
      ['job.shelved', HOUR - margin],
      ['job.running', 2 * HOUR],
    ]);
  });

  it.each([
    ['shelve', 'shelved', 'step-7'],
    ['requeue', 'queued', null],
    ['stop', 'preempted', 'step-7'],
  ])('leaves a job that asked to %s as %s', (onReclaim, status, checkpoint) => {
    const [site, borrower] = lent({ onReclaim });
    site.book(lease(100, HOUR));
    site.runTo(50);
    site.call(releaseJob, bob, borrower.id, 'step-7');
    expect(site.job(borrower)).toMatchObject({ status, checkpoint, reclaims: 1, run: null });
  });

  it('does not lend its host again to a job that answers its notice at once', () => {
    const [site, borrower] = lent();
    site.book(lease(100, HOUR));
    site.runTo(39);
    site.call(releaseJob, bob, borrower.id);
    site.runTo(100);
    expect(site.job(borrower)).toMatchObject({ status: 'shelved', reclaims: 1 });
  });

  it.each([
    ['is cancelled in time', (site) => site.call(deleteLease, alice, site.book(lease(100, HOUR)).id)],
    ['is only held', (site) => site.book(lease(10, HOUR, { holdForSeconds: 600 }))],
    ['fits beside the job', (site) => site.book(lease(10, HOUR, { reservations: [cores(4)] }))],
  ])('reclaims nothing if it %s', (_, act) => {
    const [site, borrower] = lent(cores(4));
    act(site);
    site.runTo(DAY);
    expect(site.history(borrower).at(-1)).toEqual(['job.running', 0]);
  });

  it('reclaims only what it needs, lowest priority first', () => {
    const site = new Site(hosts(1));
    const jobs = [0, -2, -1, 0].map((priority) => site.submit(job({ ...cores(2), priority })));
    site.book(lease(HOUR, DAY, { reservations: [cores(3)] }));
    site.runTo(HOUR);
    expect(jobs.map((each) => site.job(each).status)).toEqual(['running', 'shelved', 'shelved', 'running']);
  });

  it('waits out a full notice after downtime', () => {
    const [site] = lent();
    const booked = site.book(lease(HOUR, DAY));
    site.jumpTo(HOUR + 5);
    site.tick();
    expect(site.lease(booked)).toMatchObject({ status: 'starting', readyAt: T0 + HOUR + 65 });
    site.runTo(2 * HOUR);
    expect(site.history(booked).at(-1)).toEqual(['lease.active', HOUR + 65]);
  });
});

describe('a lease booked late', () => {
  it.each([
    ['the notice', {}, 70],
    ['a longer minRun', { minRunSeconds: 300 }, 300],
    ['the end of a duration that runs out sooner', { durationSeconds: 25 }, 25],
    ['nothing, if the job wants no notice', { noticeSeconds: 0 }, 10],
  ])('says that it waits for %s', (_, fields, readyAt) => {
    const [site] = lent(fields);
    site.runTo(10);
    const booked = site.book(lease(10, HOUR));
    expect(booked).toMatchObject({ readyAt: T0 + readyAt, status: readyAt > 10 ? 'starting' : 'active' });
    site.runTo(600);
    expect(site.history(booked).at(-1)).toEqual(['lease.active', readyAt]);
  });

  it('counts the notice from when its hold is confirmed', () => {
    const [site] = lent();
    const { id } = site.book(lease(100, HOUR, { holdForSeconds: 600 }));
    site.runTo(90);
    expect(site.call(confirmLease, alice, id).readyAt).toBe(T0 + 150);
  });

  it('starts as soon as the job answers its notice', () => {
    const [site, borrower] = lent();
    const booked = site.book(lease(0, HOUR));
    site.runTo(5);
    site.call(releaseJob, bob, borrower.id);
    expect(site.lease(booked)).toMatchObject({ status: 'active', readyAt: T0 + 5 });
  });

  it('is refused if the notice would use it up', () => {
    const [site] = lent();
    expect(refusalOf(() => site.book(lease(0, 60))).code).toBe('no-capacity');
    expect(site.book(lease(0, 61)).readyAt).toBe(T0 + 60);
  });

  it('keeps what is cleared for it from being lent again', () => {
    const [site] = lent(cores(4));
    site.book(lease(0, HOUR));
    expect(site.submit(job({ ...cores(1), noticeSeconds: 0, durationSeconds: 5 })).status).toBe('queued');
  });

  it('leaves a job running for as long as it fits beside it', () => {
    const [site] = lent({ resources: { memory: '30Gi' } });
    const small = site.submit(job({ ...cores(1), noticeSeconds: 0 }));
    site.book(lease(20, HOUR, { reservations: [cores(2)] }));
    expect(site.book(lease(0, HOUR, { reservations: [cores(6, '8Gi')] })).readyAt).toBe(T0 + 60);
    site.runTo(60);
    expect(site.history(small).at(-1)).toEqual(['job.shelved', 20]);
  });
});

it('a lease on a host that shrinks waits for a job that expires sooner than its notice would', () => {
  const [site] = lent({ ...cores(4), durationSeconds: 40 });
  const booked = site.book(lease(10, HOUR, { reservations: [cores(4)] }));
  site.call(patchProvider, admin, 'h1', { resources: amounts({ cpu: 4 }) });
  site.runTo(10);
  expect(site.lease(booked)).toMatchObject({ status: 'starting', readyAt: T0 + 40 });
  site.runTo(40);
  expect(site.lease(booked).status).toBe('active');
});

it('a job that a longer margin takes back is not started again in the same place', () => {
  const [site] = lent({ resources: { memory: '12Gi' }, durationSeconds: 5 });
  const restless = site.submit(job({ resources: { memory: '12Gi' }, noticeSeconds: 0 }));
  site.book(lease(15, HOUR, { reservations: [{ resources: { memory: '20Gi' } }] }));
  site.call(patchProvider, admin, 'h1', { reclaimMarginSeconds: 20 });
  expect(site.job(restless)).toMatchObject({ status: 'shelved', reclaims: 1 });
  site.runTo(5);
  expect(site.job(restless).status).toBe('running');
});

it('a margin is kept though another job has been given notice for a later lease', () => {
  const site = new Site(hosts(1, { reclaimMarginSeconds: 20 }));
  const large = site.submit(job({ resources: { cpu: 4 }, noticeSeconds: 50 }));
  const small = site.submit(job({ resources: { cpu: 1 }, noticeSeconds: 10 }));
  site.book(lease(400, 600, { reservations: [{ resources: { cpu: 4 } }] }));
  site.book(lease(420, 600, { reservations: [{ resources: { cpu: 2 } }] }));
  site.runTo(400);
  expect(site.history(small)).toContainEqual(['job.shelved', 380]);
  expect(site.history(large)).toContainEqual(['job.shelved', 400]);
});

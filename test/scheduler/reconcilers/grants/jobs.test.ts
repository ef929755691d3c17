import { describe, expect, it } from 'vitest';
import { deleteJob } from '../../../../src/scheduler/commands/jobs.ts';
import { putProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import { admin, alice, bob, HOUR, host, job, lease, providersOf, T0 } from '../../../support/site.ts';
import { DrivenSite } from './support.ts';

function running(site, fields = {}) {
  const submitted = site.submit(job({ noticeSeconds: 10, ...fields }));
  site.obey(submitted);
  return submitted;
}

describe('a job on a provider with a driver', () => {
  it('is wanted leaving, then absent, and holds the lease up until it is reported so', () => {
    const site = new DrivenSite();
    const borrower = running(site);
    const booked = site.book(lease(100, HOUR));
    site.runTo(95);
    expect(site.grantsOf(borrower)).toMatchObject([{ want: 'leaving', deadline: T0 + 100 }]);
    site.runTo(110);
    expect([site.wantsOf(borrower), site.wantsOf(booked)]).toEqual([['absent'], ['upcoming']]);
    site.obey(borrower);
    expect(site.wantsOf(booked)).toEqual(['present']);
  });

  it.each([
    ['absent', {}, { status: 'finished', exitCode: null }],
    ['absent', { exitCode: 0 }, { status: 'finished', exitCode: 0 }],
    ['absent', { exitCode: 3 }, { status: 'failed', exitCode: 3, reason: 'it exited with code 3 on h1' }],
    ['failed', { message: 'no such file' }, { status: 'failed', reason: 'no such file' }],
    ['present', { checkpoint: 'step-1' }, { status: 'running', checkpoint: 'step-1' }],
  ])('reported %s with %o becomes %o', (state, more, expected) => {
    const site = new DrivenSite();
    const borrower = running(site);
    site.report(site.grantsOf(borrower)[0]!, state, more);
    expect(site.job(borrower)).toMatchObject(expected);
  });

  it.each([
    [{ checkpoint: 'step-9' }, { status: 'shelved', checkpoint: 'step-9' }],
    [{ exitCode: 143 }, { status: 'shelved' }],
    [{ exitCode: 0, checkpoint: 'step-9' }, { status: 'shelved' }],
    [{ exitCode: 0 }, { status: 'finished' }],
  ])('reported absent under notice with %o becomes %o', (more, expected) => {
    const site = new DrivenSite();
    const borrower = running(site);
    const booked = site.book(lease(0, HOUR));
    site.report(site.grantsOf(borrower)[0]!, 'absent', more);
    expect([site.job(borrower), site.wantsOf(booked)]).toMatchObject([expected, ['present']]);
  });

  it('finishes when all its copies have, and fails when one does', () => {
    const site = new DrivenSite(2);
    const statuses = (exitCodes) => {
      const gang = running(site, { count: 2 });
      return site
        .grantsOf(gang)
        .map(
          (grant, copy) =>
            site.report(grant, 'absent', { exitCode: exitCodes[copy] }) && site.job(gang).status,
        );
    };
    expect([statuses([0, 0]), statuses([1, 0])]).toEqual([
      ['running', 'finished'],
      ['failed', 'failed'],
    ]);
  });

  it('resumes elsewhere only once its last run is gone, with the checkpoint that came late', () => {
    const site = new DrivenSite(2);
    const borrower = running(site);
    site.book(lease(0, HOUR, { reservations: [{ where: 'name=h1' }] }));
    site.runTo(20);
    expect([providersOf(site.job(borrower)), site.wantsOf(borrower)]).toEqual([
      ['h2'],
      ['absent', 'upcoming'],
    ]);
    site.report(site.grantsOf(borrower)[0]!, 'absent', { checkpoint: 'late' });
    expect([site.job(borrower).checkpoint, site.wantsOf(borrower)]).toEqual(['late', ['present']]);
  });

  it('is not followed by the next until it is gone', () => {
    const site = new DrivenSite();
    const [first, second] = [running(site), site.submit()];
    site.call(deleteJob, bob, first.id);
    expect(site.job(second).status).toBe('queued');
    site.obey(first);
    expect(site.wantsOf(second)).toEqual(['present']);
  });

  it('goes elsewhere if it is never seen to start', () => {
    const site = new DrivenSite();
    const borrower = site.submit();
    site.call(putProvider, admin, host('spare'));
    site.runTo(61);
    expect(providersOf(site.job(borrower))).toEqual(['spare']);
  });

  it('runs inside a lease beside the grant of that lease, and ends with it', () => {
    const site = new DrivenSite();
    const booked = site.book(lease(0, 1000));
    site.obey(booked);
    const inside = site.submit(job({ lease: booked.id }), alice);
    expect(site.wantsOf(inside)).toEqual(['present']);
    site.obey(inside);
    site.runTo(1000);
    expect([site.lease(booked).status, site.wantsOf(inside)]).toEqual(['ending', ['absent']]);
  });
});

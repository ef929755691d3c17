import { describe, expect, it } from 'vitest';
import { deleteJob, finishJob, releaseJob } from '../../../../src/scheduler/commands/jobs.ts';
import { deleteProvider, patchProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  bob,
  HOUR,
  host,
  hosts,
  job,
  lease,
  providersOf,
  Site,
} from '../../../support/site.ts';

const OWNED = { owner: 'red' };
const statuses = (site, jobs) => jobs.map((each) => site.job(each).status);

/** Red's only host runs a borrower, and red's job has claimed it. */
function contested(fields = {}) {
  const site = new Site(hosts(1, OWNED));
  const borrower = site.submit(job({ noticeSeconds: 30, ...fields }));
  return { site, borrower, own: site.submit(job(), alice) };
}

describe("an owner's job", () => {
  it('takes its host back at the deadline, and the borrower resumes later with its checkpoint', () => {
    const { site, borrower, own } = contested();
    expect(statuses(site, [borrower, own])).toEqual(['reclaiming', 'queued']);
    site.call(releaseJob, bob, borrower.id, 'epoch-7');
    expect(statuses(site, [borrower, own])).toEqual(['shelved', 'running']);
    site.call(finishJob, alice, own.id);
    expect(site.job(borrower)).toMatchObject({ status: 'running', checkpoint: 'epoch-7', reclaims: 1 });
  });

  it("waits out a borrower's minimum run, across a restart", () => {
    const { site, own } = contested({ minRunSeconds: 300 });
    site.restart();
    site.runTo(HOUR);
    expect(site.history(own).at(-1)).toEqual(['job.running', 300]);
  });

  it('reclaims nothing if it can start as a borrower', () => {
    const site = new Site([host('mine', OWNED), host('other')]);
    const borrower = site.submit(job({ where: 'name=mine' }));
    expect(providersOf(site.submit(job(), alice))).toEqual(['other']);
    expect(site.job(borrower).status).toBe('running');
  });

  it.each([
    ['give no duration', {}],
    ['are short', { durationSeconds: 600 }],
    ['must run in one piece', { durationSeconds: 3000, onReclaim: 'requeue' }],
  ])('is not starved as a gang by smaller jobs of its project that %s', (_, fields) => {
    const site = new Site(hosts(2, OWNED));
    site.submit(job({ durationSeconds: 300 }), alice);
    const gang = site.submit(job({ count: 2 }), alice);
    const small = Array.from({ length: 50 }, () => site.submit(job(fields), alice));
    for (let borrowers = 0; borrowers < 5; borrowers++) site.submit();
    expect(small[0]!.status).toBe('running');
    site.runTo(2 * HOUR);
    expect(site.job(gang)).toMatchObject({ status: 'running', reclaims: 0 });
  });

  it('goes to its own host first', () => {
    const site = new Site([host('a'), host('mine', OWNED)]);
    expect(providersOf(site.submit(job(), alice))).toEqual(['mine']);
  });

  it("never reclaims its own project's jobs", () => {
    const site = new Site(hosts(1, OWNED));
    const jobs = [site.submit(job({ priority: -5 }), alice), site.submit(job(), alice)];
    expect(statuses(site, jobs)).toEqual(['running', 'queued']);
  });

  it('warns as few borrowers as it needs, the lowest priority first', () => {
    const site = new Site(hosts(1, OWNED));
    const borrowers = [0, -5, 0, -1].map((priority) => site.submit(job({ priority, resources: { cpu: 2 } })));
    site.submit(job({ priority: -9, resources: { cpu: 3 } }), alice);
    expect(statuses(site, borrowers)).toEqual(['running', 'reclaiming', 'running', 'reclaiming']);
  });

  it('takes both places of a gang that must go anyway', () => {
    const site = new Site(hosts(3, OWNED));
    const borrowers = [site.submit(job({ count: 2, priority: -1 })), site.submit(job())];
    site.submit(job({ count: 2 }), alice);
    expect(statuses(site, borrowers)).toEqual(['reclaiming', 'running']);
  });

  it('keeps a cleared host from the queue while the rest clear', () => {
    const site = new Site(hosts(2, OWNED));
    const borrowers = [10, 60, 0].map((noticeSeconds) => site.submit(job({ noticeSeconds })));
    const own = site.submit(job({ count: 2, priority: -9 }), alice);
    site.runTo(30);
    expect(statuses(site, [...borrowers, own])).toEqual(['shelved', 'reclaiming', 'queued', 'queued']);
    site.runTo(60);
    expect(site.job(own).status).toBe('running');
  });

  it('makes up a gang from its own hosts and borrowed ones', () => {
    const site = new Site([host('mine', OWNED), host('other')]);
    site.submit(job({ where: 'name=mine', noticeSeconds: 0 }));
    expect(providersOf(site.submit(job({ count: 2 }), alice)).sort()).toEqual(['mine', 'other']);
  });

  it("comes before another project's head of the queue, whatever its priority", () => {
    const site = new Site([host('mine', OWNED), host('other')]);
    site.submit(job({ where: 'name=other', durationSeconds: 300 }));
    const head = site.submit(job({ count: 2 }));
    const own = site.submit(job({ priority: -9, onReclaim: 'stop', durationSeconds: HOUR }), alice);
    expect(statuses(site, [head, own])).toEqual(['queued', 'running']);
  });

  it('fills its own hosts before it borrows for a gang', () => {
    const site = new Site([host('a'), host('b'), host('mine', OWNED)]);
    expect(providersOf(site.submit(job({ count: 2 }), alice))).toEqual(['mine', 'a']);
  });

  it('says as it starts when the calendar needs its host', () => {
    const site = new Site(hosts(1, OWNED));
    const { start } = site.book(lease(HOUR, 2 * HOUR));
    const own = site.submit(job(), alice);
    expect(site.events(own).at(-1)?.record).toMatchObject({ run: { expectedUntil: start } });
  });

  it.each([
    ['it is deleted', (site, own) => site.call(deleteJob, alice, own.id)],
    ['a lease takes the place', (site) => site.book(lease(0, HOUR))],
    ['the host goes down', (site) => site.call(patchProvider, admin, 'h1', { status: 'down' })],
    ['the host changes hands', (site) => site.call(patchProvider, admin, 'h1', { owner: 'blue' })],
    ['the host is removed', (site) => site.call(deleteProvider, admin, 'h1')],
  ])('drops its claim when %s', (_, act) => {
    const { site, own } = contested();
    expect(site.job(own).claim).toHaveLength(1);
    act(site, own);
    expect(site.job(own)).toMatchObject({ claim: null, run: null });
  });
});

import { describe, expect, it } from 'vitest';
import { deleteJob, finishJob, releaseJob } from '../../../../../src/scheduler/commands/jobs.ts';
import { editLease, replaceProvider } from '../../../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../../../src/scheduler/commands/leases/lifecycle.ts';
import { alice, bob, hosts, job, lease, Site, T0 } from '../../../../support/site.ts';

function booked(providers, terms) {
  const site = new Site(providers);
  const held = site.book(lease(0, 5000, terms));
  return {
    site,
    held,
    inside: (fields = {}) => site.submit(job({ lease: held.id, ...fields }), alice),
    edit: (patch) => site.call(editLease, alice, held.id, patch),
    statuses: (...jobs) => jobs.map((each) => site.job(each).status),
  };
}

const cpu = (amount, fields = {}) => ({ resources: { cpu: amount }, ...fields });

describe('lendIdle', () => {
  it('takes back from as few borrowers as it needs, with their notice, and lends again', () => {
    const { site, inside, statuses } = booked(hosts(1), { lendIdle: true });
    const borrowers = [0, -5, 0, -1].map((priority) => site.submit(job(cpu(2, { priority }))));
    const own = inside(cpu(3));
    expect(statuses(own, ...borrowers)).toEqual(['queued', 'running', 'reclaiming', 'running', 'reclaiming']);
    site.restart();
    site.runTo(120);
    expect(statuses(own, ...borrowers)).toEqual(['running', 'running', 'shelved', 'running', 'shelved']);
    site.call(finishJob, alice, own.id);
    expect(statuses(...borrowers)).toEqual(Array(4).fill('running'));
  });

  it("keeps a borrower's minimum run, and starts as soon as it releases", () => {
    const { site, inside, statuses } = booked(hosts(1), { lendIdle: true });
    const borrower = site.submit(job({ minRunSeconds: 600 }));
    const own = inside();
    site.runTo(500);
    expect(site.job(borrower).run?.deadline).toBe(T0 + 600);
    site.call(releaseJob, bob, borrower.id);
    expect(statuses(own, borrower)).toEqual(['running', 'shelved']);
  });

  it('does not lend what is cleared while the rest clears', () => {
    const { site, inside, statuses } = booked(hosts(2), { lendIdle: true, reservations: [{ count: 2 }] });
    const [quick, slow] = [site.submit(), site.submit()];
    const waiting = site.submit(job({ noticeSeconds: 1 }));
    const own = inside({ count: 2 });
    site.call(releaseJob, bob, quick.id);
    expect(statuses(waiting)).toEqual(['queued']);
    site.call(releaseJob, bob, slow.id);
    expect(statuses(own)).toEqual(['running']);
  });

  it('spares a borrower when the job is cancelled before notice is due', () => {
    const { site, inside, statuses } = booked(hosts(1), { lendIdle: true });
    const borrower = site.submit(job({ minRunSeconds: 600 }));
    site.call(deleteJob, alice, inside().id);
    site.runTo(700);
    expect(statuses(borrower)).toEqual(['running']);
  });

  it('starts a job when a borrower that could have outstayed the lease finishes', () => {
    const { site, inside, statuses } = booked(hosts(1), { lendIdle: true });
    const borrower = site.submit();
    site.runTo(4900);
    const own = inside();
    expect(statuses(own, borrower)).toEqual(['queued', 'running']);
    site.call(finishJob, bob, borrower.id);
    expect(statuses(own)).toEqual(['running']);
  });

  it('uses a host or an item that no borrower has', () => {
    const gpus = hosts(2, { resources: { gpu: 2 } });
    const { site, inside } = booked(gpus, { lendIdle: true, reservations: [{ count: 2 }] });
    site.submit(job({ count: 3, resources: { gpu: 1 } }));
    expect(inside({ resources: { gpu: 1 } }).status).toBe('running');
  });

  it('never takes room that another lease counts on until a borrower has left', () => {
    const { site, inside } = booked(hosts(1), { lendIdle: true, reservations: [cpu(4)] });
    site.submit(job(cpu(4, { minRunSeconds: 600 })));
    const other = site.book(lease(50, 1000, { reservations: [cpu(4)] }), bob);
    const own = inside();
    site.runTo(600);
    expect(site.history(other)).toContainEqual(['lease.active', 50]);
    expect(site.history(own)).toContainEqual(['job.running', 600]);
  });

  it('plans borrowers against the next lease, and is extended or moved under them', () => {
    const { site, held, edit, statuses } = booked(hosts(2, { cleaningSeconds: 60 }), { lendIdle: true });
    site.book(lease(6000, 7000, { reservations: [{ count: 2 }] }), bob);
    const borrowers = [site.submit(), site.submit()];
    expect(borrowers.map(({ run }) => run?.expectedUntil)).toEqual([T0 + 6000, T0 + 6000]);
    expect(edit({ end: T0 + 5500 }).status).toBe('active');
    expect(site.call(replaceProvider, alice, held.id, { provider: 'h1' }).status).toBe('active');
    site.call(deleteLease, alice, held.id);
    expect(statuses(...borrowers)).toEqual(['running', 'running']);
  });

  it('is turned on for waiting jobs, and off with their notice', () => {
    const { site, held, inside, edit, statuses } = booked(hosts(1), {});
    const [own, borrower] = [inside(cpu(4)), site.submit(job(cpu(4)))];
    expect(borrower.status).toBe('queued');
    edit({ lendIdle: true });
    expect(statuses(own, borrower)).toEqual(['running', 'running']);
    expect(edit({ lendIdle: false })).toMatchObject({ status: 'active', lentUntil: T0 + 120 });
    expect(statuses(own, borrower)).toEqual(['running', 'reclaiming']);
    site.runTo(120);
    expect([...statuses(own, borrower), site.lease(held).lentUntil]).toEqual(['running', 'shelved', null]);
  });
});

describe('releaseIfIdle', () => {
  const terms = { releaseIfIdleSeconds: 600, warnBeforeSeconds: 60 };
  const ending = (site, held) => site.history(held).filter(([type]) => /expiring|ended/.test(type));

  it('counts again after any job, then warns and ends', () => {
    const { site, held, inside } = booked(hosts(1), terms);
    site.runTo(550);
    inside({ durationSeconds: 1000 });
    site.runTo(5000);
    expect(ending(site, held)).toEqual([
      ['lease.expiring', 540],
      ['lease.expiring', 2090],
      ['lease.ended', 2150],
    ]);
  });

  it('is not held off by borrowers, and warns in full after downtime', () => {
    const { site, held } = booked(hosts(1), { ...terms, lendIdle: true });
    site.submit();
    site.jumpTo(2000);
    site.runTo(3000);
    expect(ending(site, held)).toEqual([
      ['lease.expiring', 2000],
      ['lease.ended', 2060],
    ]);
  });

  it('counts from when it is set, and can be taken off', () => {
    const { site, held, edit } = booked(hosts(1), {});
    site.runTo(100);
    expect(edit(terms).idleSince).toBe(T0 + 100);
    site.runTo(699);
    edit({ releaseIfIdleSeconds: null });
    site.runTo(4000);
    expect(site.lease(held).status).toBe('active');
  });
});

import { describe, expect, it } from 'vitest';
import { guaranteedUntil } from '../../../../../src/model/job.ts';
import { finishJob, releaseJob } from '../../../../../src/scheduler/commands/jobs.ts';
import { editLease, replaceProvider } from '../../../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../../../src/scheduler/commands/leases/lifecycle.ts';
import { putUser } from '../../../../../src/scheduler/commands/people/users.ts';
import { putProviders } from '../../../../../src/scheduler/commands/providers/commands.ts';
import { createMaintenance } from '../../../../../src/scheduler/commands/providers/maintenance.ts';
import {
  admin,
  alice,
  bob,
  host,
  hosts,
  job,
  lease,
  person,
  pool,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../../../support/site.ts';

const carol = person('carol', 'red');
const withGpus = { resources: { cpu: 8, gpu: 4 } };

function booked(providers, from = 0, terms = {}) {
  const site = new Site(providers);
  const held = site.book(lease(from, 1000, terms));
  const inside = (fields = {}, caller = alice) => site.submit(job({ lease: held.id, ...fields }), caller);
  return { site, held, inside };
}

describe('a job inside a lease', () => {
  it('waits for it, gets notice for its end, and never delays the next', () => {
    const { site, inside } = booked(hosts(1), 100);
    const next = site.book(lease(1000, 2000), bob);
    const own = inside();
    site.runTo(100);
    expect(guaranteedUntil(site.job(own))).toBe(T0 + 1000);
    site.runTo(1000);
    expect(site.history(own)).toEqual([
      ['job.created', 0],
      ['job.running', 100],
      ['job.reclaiming', 879],
      ['job.shelved', 1000],
      ['job.expired', 1000],
    ]);
    expect(site.history(next)).toContainEqual(['lease.active', 1000]);
  });

  it('runs to the end of a lease that is shorter than its notice', () => {
    const { site, inside } = booked(hosts(1));
    site.runTo(990);
    const own = inside();
    site.runTo(999);
    expect(site.job(own).status).toBe('running');
  });

  it('follows an extension, which takes back its notice or resumes it', () => {
    const { site, held, inside } = booked(hosts(2), 0, { reservations: [{ count: 2 }] });
    const [stays, leaves] = [inside(), inside()];
    site.runTo(879);
    site.call(releaseJob, alice, leaves.id, 'step-9');
    expect(site.job(leaves).status).toBe('shelved');
    site.call(editLease, alice, held.id, { end: T0 + 5000 });
    for (const each of [stays, leaves])
      expect([site.job(each).status, guaranteedUntil(site.job(each))]).toEqual(['running', T0 + 5000]);
  });

  it("keeps to the lease's items, and takes its turn by priority", () => {
    const reservations = [{ items: { gpu: ['2', '3'] } }];
    const { site, inside } = booked(hosts(1, withGpus), 0, { reservations });
    const jobs = [0, 0, -1, 0].map((priority) => inside({ resources: { gpu: 1 }, priority }, carol));
    const items = () => jobs.map((each) => site.job(each).run?.allocations[0]?.items?.gpu?.[0]);
    expect(items()).toEqual(['2', '3', undefined, undefined]);
    site.restart();
    site.call(finishJob, carol, jobs[0]!.id);
    expect(items()).toEqual([undefined, '3', undefined, '2']);
  });

  it('takes a whole copy on a host, and no standby', () => {
    const reservations = [{ resources: { ip: 1 } }, { resources: { cpu: 2 }, standby: true }];
    const { inside } = booked([...hosts(2), pool('net', { ip: 4 })], 0, { reservations });
    expect(inside().run?.allocations).toMatchObject([{ resources: { cpu: 2000 } }]);
    expect(inside().status).toBe('queued');
  });

  it.each([
    ['not-found', {}, bob],
    ['no-capacity', { count: 2 }, alice],
    ['no-capacity', { resources: { cpu: 3 } }, alice],
    ['no-capacity', { resources: { memory: '1Gi' } }, alice],
    ['no-capacity', { where: 'rack=z' }, alice],
  ])('is %s for %j', (code, fields, caller) => {
    const { inside } = booked(hosts(2), 100, { reservations: [{ resources: { cpu: 2 } }] });
    expect(refusalOf(() => inside(fields, caller)).code).toBe(code);
  });

  it('leaves an assigned copy to its assignee', () => {
    const site = new Site(hosts(1));
    site.call(putUser, admin, 'carol', { projects: { red: 'member' } });
    const { id } = site.book(lease(0, 1000, { reservations: [{ assignTo: ['carol'] }] }));
    expect(refusalOf(() => site.submit(job({ lease: id }), alice)).code).toBe('forbidden');
    expect(site.submit(job({ lease: id }), carol).status).toBe('running');
  });

  it.each([
    [0, 'expired', 'its lease ended'],
    [100, 'cancelled', 'its lease was cancelled'],
  ])('ends with a lease from %i that is given up', (from, status, reason) => {
    const { site, held, inside } = booked(hosts(1), from);
    const jobs = [inside(), inside()];
    site.call(deleteLease, alice, held.id);
    for (const each of jobs) expect(site.job(each)).toMatchObject({ status, reason, run: null });
  });

  it.each([
    ['a failure', (site) => site.call(putProviders, admin, [host('h1', { status: 'down' })])],
    ['a replacement', (site, id) => site.call(replaceProvider, alice, id, { provider: 'h1' })],
  ])('resumes where %s takes its lease', (_, upset) => {
    const { site, held, inside } = booked(hosts(2));
    const own = inside();
    upset(site, held.id);
    expect([providersOf(site.job(own)), site.job(own).reclaims]).toEqual([['h2'], 1]);
  });

  it('resumes only on its own host if its checkpoint is there', () => {
    const { site, held, inside } = booked(hosts(2));
    const own = inside({ resumeOn: 'same-host' });
    site.call(replaceProvider, alice, held.id, { provider: 'h1' });
    expect(site.job(own).status).toBe('shelved');
    site.call(replaceProvider, alice, held.id, { provider: 'h2' });
    expect(providersOf(site.job(own))).toEqual(['h1']);
  });

  it('is overtaken by smaller ones only until they alone keep it waiting', () => {
    const { site, inside } = booked(hosts(2), 0, { reservations: [{ count: 2 }] });
    const [older, gang, passer, next] = [inside(), inside({ count: 2 }), inside(), inside()];
    expect(passer.status).toBe('running');
    site.call(finishJob, alice, older.id);
    expect(site.job(next).status).toBe('queued');
    site.call(finishJob, alice, passer.id);
    expect(site.job(gang).status).toBe('running');
  });

  it('is shelved when its copy is given up', () => {
    const { site, held, inside } = booked(hosts(2), 0, { reservations: [{ count: 2 }] });
    const jobs = [inside(), inside()];
    site.call(editLease, alice, held.id, { reservations: [{ id: held.reservations[0]!.id, count: 1 }] });
    expect(jobs.map((each) => site.job(each).status)).toEqual(['running', 'shelved']);
  });

  it('stays on what still works of a degraded lease', () => {
    const { site, inside } = booked(hosts(1, withGpus), 0, { reservations: [{ resources: { gpu: 4 } }] });
    const jobs = [inside({ resources: { gpu: 1 } }), inside({ resources: { gpu: 1 } })];
    site.call(createMaintenance, admin, { where: '', start: T0 + 500, end: T0 + 600 });
    site.call(putProviders, admin, [host('h1', { ...withGpus, downItems: { gpu: ['1'] } })]);
    expect(jobs.map((each) => site.job(each).status)).toEqual(['running', 'shelved']);
  });
});

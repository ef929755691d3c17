import { describe, expect, it } from 'vitest';
import { guaranteedUntil } from '../../../../../src/model/job.ts';
import { deleteJob } from '../../../../../src/scheduler/commands/jobs.ts';
import { editLease } from '../../../../../src/scheduler/commands/leases/edit.ts';
import { putUser } from '../../../../../src/scheduler/commands/people/users.ts';
import {
  admin,
  alice,
  bob,
  DAY,
  hosts,
  job,
  lease,
  person,
  program,
  providersOf,
  refusalOf,
  Site,
  T0,
} from '../../../../support/site.ts';

const amy = person('amy', 'red');
const reader = person('rita', 'red', 'reader');

function leased(reservations: object[], holder = alice) {
  const site = new Site(hosts(3, { resources: { cpu: 64, gpu: 8 } }));
  for (const { user, projects } of [alice, amy, bob, reader]) site.call(putUser, admin, user, { projects });
  const made = site.book(lease(0, DAY, { reservations }), holder);
  const submit = (caller, fields = {}) => site.submit(job({ lease: made.id, ...fields }), caller);
  const statuses = (jobs) => jobs.map((each) => site.job(each).status);
  return { site, made, submit, statuses };
}

describe("in a person's lease, another's job", () => {
  it("gives way to the holder's with its notice, and resumes after it", () => {
    const { site, submit } = leased([{}]);
    const guest = submit(amy, { noticeSeconds: 60 });
    expect(guaranteedUntil(guest)).toBe(T0 + 60);
    site.runTo(100);
    const own = submit(alice, { durationSeconds: 1000, priority: -5 });
    site.restart();
    site.runTo(2000);
    expect(site.history(guest).slice(2)).toEqual([
      ['job.reclaiming', 100],
      ['job.shelved', 160],
      ['job.running', 1160],
    ]);
    expect(site.history(own)[1]).toEqual(['job.running', 160]);
  });

  it('leaves only if it must, and all that must get notice at once', () => {
    const { site, submit, statuses } = leased([{}]);
    const guests = [4, 2, 1, 1].map((gpu) => submit(amy, { resources: { gpu } }));
    const own = [1, 1, 1].map((gpu) => submit(alice, { resources: { gpu } }));
    expect(statuses(guests)).toEqual(['running', 'reclaiming', 'reclaiming', 'reclaiming']);
    site.runTo(200);
    expect(statuses([...own, ...guests])).toEqual([
      ...own.map(() => 'running'),
      'running',
      'shelved',
      'running',
      'shelved',
    ]);
  });

  it("does not take the room that is gathered for the holder's job", () => {
    const { site, submit, statuses } = leased([{}]);
    const guests = [10, 100].map((noticeSeconds) => submit(amy, { resources: { gpu: 4 }, noticeSeconds }));
    const own = submit(alice, { resources: { gpu: 8 } });
    site.runTo(100);
    expect(statuses([own, ...guests])).toEqual(['running', 'shelved', 'shelved']);
    expect(guests.map((each) => site.job(each).reclaims)).toEqual([1, 1]);
  });

  it('keeps its notice when the lease is extended', () => {
    const { site, made, submit, statuses } = leased([{}]);
    const jobs = [submit(amy), submit(alice)];
    site.call(editLease, alice, made.id, { end: T0 + 2 * DAY });
    site.runTo(120);
    expect(statuses(jobs)).toEqual(['shelved', 'running']);
  });

  it("stays if the holder's own jobs are in the way", () => {
    const { submit, statuses } = leased([{}]);
    const jobs = [
      submit(amy, { resources: { gpu: 2 } }),
      ...[6, 4].map((gpu) => submit(alice, { resources: { gpu } })),
    ];
    expect(statuses(jobs)).toEqual(['running', 'running', 'queued']);
  });

  it('comes first once the lease is transferred to its submitter', () => {
    const { site, made, submit, statuses } = leased([{}]);
    const jobs = [submit(alice), submit(amy)];
    site.call(editLease, admin, made.id, { user: 'amy' });
    site.runTo(120);
    expect(statuses(jobs)).toEqual(['shelved', 'running']);
  });

  it('may be cancelled by the holder, and not the other way round', () => {
    const { site, submit } = leased([{ count: 2 }]);
    const [guest, own] = [submit(amy), submit(alice)];
    expect(refusalOf(() => site.call(deleteJob, amy, own.id)).code).toBe('forbidden');
    expect(site.call(deleteJob, alice, guest.id).status).toBe('cancelled');
  });
});

it("in a project's lease, no job gives way to another", () => {
  const { submit, statuses } = leased([{}], program('red'));
  expect(statuses([submit(amy), submit(program('red'))])).toEqual(['running', 'queued']);
});

describe('an assignee', () => {
  it.each([
    ['of another project', bob, 'blue'],
    ['who is a reader', reader, 'red'],
  ])('%s runs jobs in their copy, and in no other', (_, assignee, project) => {
    const { site, made, submit, statuses } = leased([{ count: 2, assignTo: ['amy', assignee.user] }, {}]);
    const [first, second] = [submit(assignee), submit(assignee)];
    expect([first.project, providersOf(first)]).toEqual([project, [providersOf(made)[1]]]);
    expect(statuses([second, submit(alice), submit(alice), first])).toEqual([
      'queued',
      'running',
      'queued',
      'running',
    ]);
    site.call(deleteJob, assignee, first.id);
    expect(site.call(deleteJob, alice, second.id).status).toBe('cancelled');
  });

  it('cannot put the job in a project that is not theirs', () => {
    const { submit } = leased([{ assignTo: ['bob'] }]);
    expect(refusalOf(() => submit(bob, { project: 'red' })).code).toBe('forbidden');
  });
});

import { describe, expect, it } from 'vitest';
import { replaceProvider } from '../../../../src/scheduler/commands/leases/edit.ts';
import { deleteLease } from '../../../../src/scheduler/commands/leases/lifecycle.ts';
import { patchProvider, putProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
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
  refusalOf,
  Site,
  T0,
} from '../../../support/site.ts';
import { active, DrivenSite, driver } from './support.ts';

/** Reports a job's launch failed, and then cleared up. */
function failLaunch(site, submitted, fault?) {
  site.report(site.grantsOf(submitted)[0], 'failed', { message: 'the disk is full', fault });
  site.report(site.grantsOf(submitted)[0], 'absent');
}

function quarantinedSite() {
  const site = new DrivenSite(1, { confirmWithinSeconds: HOUR });
  for (const caller of [alice, bob, alice]) failLaunch(site, site.submit(job(), caller));
  return site;
}

const slice = () => job({ resources: { cpu: 1 } });

describe('a failed launch', () => {
  it('that is the host’s fault keeps the job’s place, and keeps it off that host', () => {
    const site = new DrivenSite(2);
    const [first, other, later] = [1, 2, 3].map(() => site.submit(job({ onReclaim: 'stop' })));
    const last = site.submit();
    failLaunch(site, first, 'host');
    expect(site.job(first)).toMatchObject({ status: 'queued', failures: [{ provider: 'h1' }] });
    expect(providersOf(site.job(later))).toEqual(['h1']);
    site.restart();
    site.report(site.grantsOf(other)[0], 'absent', { exitCode: 0 });
    expect([providersOf(site.job(first)), site.job(last).status]).toEqual([['h2'], 'queued']);
  });

  it.each(['work', undefined])('with the fault %s fails the job', (fault) => {
    const site = new DrivenSite();
    const submitted = site.submit();
    failLaunch(site, submitted, fault);
    expect(site.job(submitted)).toMatchObject({ status: 'failed', reason: 'the disk is full' });
  });
});

describe('quarantine', () => {
  it.each([
    ['host', [alice, alice, alice], 'quarantined'],
    [undefined, [alice, bob, alice], 'quarantined'],
    [undefined, [alice, alice, alice, alice], 'up'],
    [undefined, [alice, alice, alice, bob], 'quarantined'],
    ['work', [alice, bob, alice, bob], 'up'],
    ['host', [alice, bob], 'up'],
  ])('follows from the fault %s and from who submitted (%#)', (fault, callers, status) => {
    const site = new DrivenSite();
    for (const caller of callers) {
      failLaunch(site, site.submit(job(), caller), fault);
      site.restart();
    }
    expect(site.statusOf('h1')).toBe(status);
  });

  it('needs the failures to be in a row', () => {
    const site = new DrivenSite();
    for (const isFailing of [true, true, false, true, true]) {
      const submitted = site.submit(slice());
      if (isFailing) failLaunch(site, submitted, 'host');
      else site.obey(submitted);
    }
    expect(site.statusOf('h1')).toBe('up');
  });

  it('lets one job try after a pause that doubles, and ends when one starts', () => {
    const site = quarantinedSite();
    const jobs = [1, 2, 3, 4].map(() => site.submit(slice()));
    const runningAt = (seconds) => {
      site.runTo(seconds);
      site.restart();
      return jobs.filter((each) => site.job(each).run);
    };
    expect(runningAt(599)).toEqual([]);
    expect(runningAt(600)).toEqual([jobs[0]]);
    expect(refusalOf(() => site.book(lease(HOUR, 2 * HOUR))).code).toBe('no-capacity');
    failLaunch(site, jobs[0], 'host');
    expect(runningAt(1799)).toEqual([]);
    expect(runningAt(1800)).toEqual([jobs[1]]);
    failLaunch(site, jobs[1], 'work');
    expect(runningAt(1800)).toEqual([jobs[2]]);
    site.obey(jobs[2]);
    expect([site.statusOf('h1'), runningAt(1800)]).toEqual(['up', jobs.slice(2)]);
  });

  it('outlasts a driver’s writes and a write-back, and is ended by an administrator', () => {
    const site = quarantinedSite();
    for (const status of ['down', 'up', 'quarantined'])
      site.call(putProvider, driver, host('h1', { status }));
    site.call(putProvider, admin, host('h1', { status: 'quarantined', driver: 'd' }));
    expect(site.state.records.providers.get('h1')).toMatchObject({
      status: 'quarantined',
      quarantine: { retryAt: T0 + 600 },
    });
    site.call(patchProvider, admin, 'h1', { status: 'up' });
    expect(site.job(site.submit()).status).toBe('running');
    expect(refusalOf(() => site.call(patchProvider, admin, 'h1', { status: 'quarantined' })).code).toBe(
      'invalid-request',
    );
  });
});

describe('capacity whose teardown failed', () => {
  function failTeardown(site, ended) {
    site.call(deleteLease, alice, ended.id);
    const [grant] = site.grantsOf(ended);
    return site.report(grant, 'failed', { message: 'the wipe failed' });
  }

  it('is a last resort, which a lease leaves as soon as it can', () => {
    const site = new DrivenSite(2);
    failTeardown(site, active(site));
    const first = active(site, lease(0, HOUR, { reservations: [{ prefer: 'name=h1' }] }));
    const second = site.book(lease(0, HOUR), bob);
    expect([first, second].map((each) => providersOf(site.lease(each)))).toEqual([['h2'], ['h1']]);
    expect(site.lease(second)).toMatchObject({ status: 'starting', warnings: [{ kind: 'teardown' }] });
    site.restart();
    site.call(putProvider, admin, host('clean'));
    expect(providersOf(site.lease(second))).toEqual(['clean']);
    expect(site.lease(second)).toMatchObject({ status: 'active', warnings: [] });
  });

  it('is left for another GPU of the same host when the lease is due', () => {
    const site = new DrivenSite(1, { resources: { gpu: 2 }, confirmWithinSeconds: HOUR });
    const oneGpu = { reservations: [{ resources: { gpu: 1 } }] };
    const earlier = active(site, lease(0, 60, oneGpu));
    const next = site.book(lease(60, HOUR, oneGpu));
    const gpuOf = (each) => site.lease(each).reservations[0]!.allocations[0]!.items;
    expect(gpuOf(next)).toEqual({ gpu: ['0'] });
    failTeardown(site, earlier);
    site.runTo(60);
    site.obey(next);
    expect([site.lease(next).status, gpuOf(next)]).toEqual(['active', { gpu: ['1'] }]);
  });
});

it('warns the holder of a lease that its driver never confirms, until it does', () => {
  const site = new DrivenSite();
  const booked = site.book(lease(0, HOUR));
  site.runTo(61);
  site.call(putProvider, driver, host('h1'));
  expect(site.lease(booked)).toMatchObject({
    status: 'starting',
    warnings: [{ provider: 'h1', kind: 'unconfirmed' }],
  });
  site.obey(booked);
  expect(site.lease(booked)).toMatchObject({ status: 'active', warnings: [] });
});

it('returns a lease to a provider that it replaced only when nothing else fits', () => {
  const site = new Site(hosts(40));
  const booked = site.book(lease(0, HOUR));
  const seen = providersOf(booked);
  const replace = () => providersOf(site.call(replaceProvider, alice, booked.id, { provider: seen.at(-1)! }));
  while (seen.length < 40) seen.push(...replace());
  expect(new Set(seen).size).toBe(40);
  expect(seen.slice(0, -1)).toContain(replace()[0]);
});

it.each([
  [{ command: 'make' }, ['command', 'plain']],
  [{ image: 'alpine', command: 'make' }, ['image', 'plain']],
  [{}, ['command', 'image', 'plain', 'sbatch']],
])('places the work %j only where the runs label allows', (work, allowed) => {
  const labelled = ['command', 'image', 'sbatch'].map((runs) => host(runs, { labels: { runs } }));
  for (const isInside of [false, true]) {
    const site = new Site([...labelled, host('plain')]);
    const inside = isInside && { lease: site.book(lease(0, HOUR, { reservations: [{ count: 4 }] })).id };
    const jobs = [1, 2, 3, 4].map(() => site.submit(job({ ...inside, work }), alice));
    expect(jobs.flatMap((each) => providersOf(site.job(each))).sort()).toEqual(allowed);
  }
});

describe('a message on a job that is present', () => {
  it('is a warning until a report leaves it out, or the run is over', () => {
    const site = new DrivenSite();
    const submitted = site.submit();
    const report = (message?: string) => site.report(site.grantsOf(submitted)[0], 'present', { message });
    report('it cannot be shelved');
    expect(site.job(submitted).warnings).toEqual([
      { provider: 'h1', kind: 'driver', message: 'it cannot be shelved', until: null },
    ]);
    report();
    expect(site.job(submitted).warnings).toEqual([]);
    report('it cannot be shelved');
    site.report(site.grantsOf(submitted)[0], 'failed', { fault: 'host' });
    expect(site.job(submitted)).toMatchObject({ warnings: [], run: null });
  });
});

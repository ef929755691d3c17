import { describe, expect, it } from 'vitest';
import { providerReply, providerRequest } from '../../../src/model/wire/providers.ts';
import { patchProvider, putProvider } from '../../../src/scheduler/commands/providers/commands.ts';
import {
  admin,
  alice,
  amounts,
  HOUR,
  host,
  job,
  lease,
  providersOf,
  refusalOf,
  T0,
} from '../../support/site.ts';
import { active, DrivenSite, driver } from '../reconcilers/grants/support.ts';

const DOWN = { status: 'down' };
const cpus = (cpu) => ({ resources: amounts({ cpu }) });
const says = (site, patch) => site.call(patchProvider, driver, 'h1', patch);
const shown = (site) => providerReply(site.state.records.providers.get('h1'), () => true);

/** An active lease with a job in it on h1, and a free host beside it. */
function busySite() {
  const site = new DrivenSite(1, { confirmWithinSeconds: HOUR });
  const booked = active(site);
  const inside = site.submit(job({ lease: booked.id, resources: { cpu: 8 } }), alice);
  site.obey(inside);
  site.call(putProvider, admin, host('spare'));
  return { site, booked, inside };
}

describe.each([
  ['down', DOWN],
  ['smaller', cpus(4)],
])('a provider that its driver reports %s', (word, fault) => {
  it('keeps its work, and tells the holders, until it recovers', () => {
    const { site, booked, inside } = busySite();
    says(site, fault);
    const warning = {
      provider: 'h1',
      kind: 'grace',
      message: `its driver reports it ${word}`,
      until: T0 + 301,
    };
    expect([site.lease(booked).warnings, site.job(inside).warnings]).toEqual([[warning], [warning]]);
    expect([booked, inside].map((each) => site.history(each).at(-1)![0])).toEqual([
      'lease.updated',
      'job.updated',
    ]);
    site.runTo(300);
    says(site, { status: 'up', ...cpus(8) });
    site.runTo(900);
    expect(providersOf(site.lease(booked))).toEqual(['h1']);
    expect(site.lease(booked)).toMatchObject({ status: 'active', degraded: false, warnings: [] });
    expect(site.job(inside)).toMatchObject({ status: 'running', reclaims: 0, warnings: [] });
  });

  it('loses its work after the grace, which neither a restart nor a repeated report prolongs', () => {
    const { site, booked, inside } = busySite();
    says(site, fault);
    site.runTo(200);
    says(site, fault);
    site.restart();
    site.runTo(300);
    expect(site.job(inside).reclaims).toBe(0);
    site.runTo(301);
    const outcome = word === 'down' ? [['spare'], false] : [['h1'], true];
    expect([providersOf(site.lease(booked)), site.lease(booked).degraded]).toEqual(outcome);
    expect(site.job(inside).reclaims).toBe(1);
    expect(shown(site).grace).toBeNull();
  });

  it('takes nothing new, and lets a pending lease move', () => {
    const site = new DrivenSite(2);
    const pending = site.book(lease(HOUR, 2 * HOUR));
    says(site, fault);
    expect(providersOf(site.lease(pending))).toEqual(['h2']);
    const small = { where: 'name=h1', resources: { cpu: 1 } };
    expect(refusalOf(() => site.book(lease(0, 60, { reservations: [small] }))).code).toBe('no-capacity');
    expect(site.job(site.submit(job(small))).status).toBe('queued');
  });

  it('is acted on at once if an administrator says so, or if it has no grace', () => {
    for (const [caller, downGraceSeconds] of [
      [admin, 300],
      [driver, 0],
    ] as const) {
      const { site, inside } = busySite();
      site.call(patchProvider, admin, 'h1', { downGraceSeconds });
      site.call(patchProvider, caller, 'h1', fault);
      expect(site.job(inside).reclaims).toBe(1);
    }
  });

  it('is acted on at once if its grace is shortened to less than it has lasted', () => {
    const { site, inside } = busySite();
    says(site, fault);
    site.runTo(site.now - T0 + 100);
    expect(site.call(patchProvider, admin, 'h1', { downGraceSeconds: 60 }).losses).toEqual([]);
    expect(site.job(inside).reclaims).toBe(1);
  });

  it('stays in its grace when a client writes back what it read', () => {
    const { site, inside } = busySite();
    says(site, fault);
    const { name, version, owned: _, ...read } = shown(site);
    for (const caller of [admin, driver])
      site.call(putProvider, caller, { name, ...providerRequest.parse(read) });
    expect(shown(site)).toMatchObject({ version, grace: read.grace });
    expect(site.job(inside).status).toBe('running');
  });
});

it('shows what was reported, and leaves a pending lease that still fits', () => {
  const site = new DrivenSite(1);
  const slice = { reservations: [{ resources: { cpu: 3 } }] };
  const both = [1, 2].map(() => site.book(lease(HOUR, 2 * HOUR, slice)));
  says(site, cpus(4));
  expect(shown(site).resources.cpu).toBe(4);
  expect(both.map((each) => site.lease(each).degraded)).toEqual([false, true]);
});

it('ends the grace when an administrator takes the provider down', () => {
  const { site, booked } = busySite();
  says(site, DOWN);
  site.call(patchProvider, admin, 'h1', DOWN);
  expect(providersOf(site.lease(booked))).toEqual(['spare']);
});

it('gives a brief outage its own grace, while an older loss takes effect', () => {
  const site = new DrivenSite(1, { confirmWithinSeconds: HOUR });
  const borrower = site.submit(job({ resources: { cpu: 2 } }));
  site.obey(borrower);
  says(site, cpus(4));
  site.runTo(295);
  says(site, DOWN);
  site.runTo(310);
  says(site, { status: 'up' });
  expect(site.job(borrower)).toMatchObject({ status: 'running', reclaims: 0 });
  expect(shown(site)).toMatchObject({ resources: { cpu: 4 }, grace: null });
});

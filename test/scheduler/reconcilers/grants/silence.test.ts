import { expect, it } from 'vitest';
import { patchProvider, putProvider } from '../../../../src/scheduler/commands/providers/commands.ts';
import { admin, alice, HOUR, host, job, lease, providersOf } from '../../../support/site.ts';
import { DrivenSite } from './support.ts';

it('ends a lease that left an unreachable provider for one with no driver', () => {
  const site = new DrivenSite();
  const booked = site.book(lease(0, HOUR));
  site.call(putProvider, admin, host('plain'));
  site.runTo(100);
  expect(providersOf(site.lease(booked))).toEqual(['plain']);
  site.runTo(HOUR);
  expect(site.lease(booked).status).toBe('ended');
});

it('starts no job inside a lease while its provider is unreachable', () => {
  const site = new DrivenSite();
  const booked = site.book(lease(0, HOUR));
  site.obey(booked);
  const inside = site.submit(job({ lease: booked.id }), alice);
  site.runTo(100);
  expect([site.statusOf('h1'), site.job(inside).status]).toEqual(['unreachable', 'shelved']);
  site.obey(inside);
  expect(site.job(inside).status).toBe('running');
});

it('counts a lease as idle once its grant is reported gone', () => {
  const site = new DrivenSite();
  const booked = site.book(lease(0, HOUR, { releaseIfIdleSeconds: 60 }));
  site.obey(booked, { busy: true });
  site.report(site.grantsOf(booked)[0]!, 'absent');
  site.runTo(100);
  expect(site.lease(booked).status).toBe('ended');
});

it('gives a new driver a grant that the old one reported gone', () => {
  const site = new DrivenSite();
  const booked = site.book(lease(0, HOUR));
  site.report(site.grantsOf(booked)[0]!, 'absent');
  site.call(patchProvider, admin, 'h1', { driver: 'next' });
  expect(site.state.grants.ofDriver('next')).toMatchObject([{ lease: booked.id, want: 'present' }]);
});

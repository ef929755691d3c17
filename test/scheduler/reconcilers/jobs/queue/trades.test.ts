import { expect, it } from 'vitest';
import { DAY, HOUR, hosts, job, lease, providersOf, Site } from '../../../../support/site.ts';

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

import { expect, it } from 'vitest';
import { HOUR, hosts, lease, Site } from '../support/site.ts';

it('lends a booked host, and has it back when the lease starts', () => {
  const site = new Site(hosts(1));
  const booked = site.book(lease(HOUR, 2 * HOUR));
  const borrower = site.submit();
  site.runTo(3 * HOUR);
  expect(site.history(borrower)).toEqual([
    ['job.created', 0],
    ['job.running', 0],
    ['job.reclaiming', HOUR - 121],
    ['job.shelved', HOUR],
    ['job.running', 2 * HOUR],
  ]);
  expect(site.history(booked)).toContainEqual(['lease.active', HOUR]);
});

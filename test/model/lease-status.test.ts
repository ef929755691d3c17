import { expect, test } from 'vitest';
import {
  assertLeaseTransition,
  FINISHED_LEASE_STATUSES,
  LEASE_STATUSES,
  UNFINISHED_LEASE_STATUSES,
} from '../../src/model/lease-status.ts';

test('a finished lease has no way to another status', () => {
  for (const from of FINISHED_LEASE_STATUSES)
    for (const to of LEASE_STATUSES)
      expect(() => assertLeaseTransition(from, to)).toThrow(`A lease cannot go from ${from} to ${to}`);
});

test('a hold must be confirmed before it starts, and a lease that has started cannot be cancelled', () => {
  expect(() => assertLeaseTransition('held', 'pending')).not.toThrow();
  expect(() => assertLeaseTransition('held', 'active')).toThrow();
  expect(() => assertLeaseTransition('active', 'cancelled')).toThrow();
});

test('the lists of statuses are those that the partial indexes of released migrations name', () => {
  expect(UNFINISHED_LEASE_STATUSES).toEqual(['held', 'pending', 'starting', 'active', 'ending']);
  expect(FINISHED_LEASE_STATUSES).toEqual(['ended', 'cancelled', 'expired']);
});

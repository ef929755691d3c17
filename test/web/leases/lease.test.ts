import { expect, test } from 'vitest';
import { instantOf } from '../../../src/web/format/time.ts';
import { Zone } from '../../../src/web/format/zone.ts';
import { nextSimilarPeriod, periodOf } from '../../../src/web/leases/lease.ts';
import { START } from '../../support/ledger.ts';

const paris = new Zone('Europe/Paris', () => START);

test.each([
  ['at the same time', '01T09:00:00', '01T17:00:00', '02T09:00:00', '02T17:00:00'],
  ['after a day that began between minutes', '01T09:19:20', '02T09:19:20', '02T09:20:00', '03T09:20:00'],
  ['at the same local time after a clock change', '27T09:00:00', '27T10:00:00', '28T08:00:00', '28T09:00:00'],
  ['after a day that the clock change shortens', '27T09:00:00', '28T09:00:00', '28T09:00:00', '29T09:00:00'],
])('a lease is booked again %s', (_, ...days) => {
  const [start, end, ...expected] = days.map((day) => `2027-03-${day}Z`);
  const next = nextSimilarPeriod(periodOf({ start: start!, end: end! }), 1, paris, START);
  expect([next.start, next.end].map(instantOf)).toEqual(expected);
});

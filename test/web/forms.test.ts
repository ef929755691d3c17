import { expect, test } from 'vitest';
import { faultsIn, wishIn } from '../../src/web/find/wish.ts';
import { instantOf } from '../../src/web/format/time.ts';
import { Zone } from '../../src/web/format/zone.ts';
import { nextLike, spanOf } from '../../src/web/leases/spans.ts';
import { START } from '../support/ledger.ts';

const paris = new Zone('Europe/Paris', () => START);

test.each([
  ['at the same time', '01T09:00:00', '01T17:00:00', '02T09:00:00', '02T17:00:00'],
  ['after a day that began between minutes', '01T09:19:20', '02T09:19:20', '02T09:20:00', '03T09:20:00'],
  ['at the same local time after a clock change', '27T09:00:00', '27T10:00:00', '28T08:00:00', '28T09:00:00'],
  ['after a day that the clock change shortens', '27T09:00:00', '28T09:00:00', '28T09:00:00', '29T09:00:00'],
])('a lease is booked again %s', (_, ...days) => {
  const [start, end, ...expected] = days.map((day) => `2027-03-${day}Z`);
  const next = nextLike(spanOf({ start: start!, end: end! }), 1, paris, START);
  expect([next.start, next.end].map(instantOf)).toEqual(expected);
});

test.each([
  ['what=cpu&cpu=0&memory=0.5', []],
  ['what=cpu&cpu=0&memory=0', ['Enter a number above 0.']],
  ['what=cpu&cpu=0.0001&memory=-1', ['Use at most three decimals.', 'Enter 0 or more.']],
  ['what=other&amount=1e30', ['Enter at most 8,000,000.']],
  ['what=gpu&where=((', ['Remove this filter, and choose again.']],
])('the wish %s is checked in the form, not by the server', (query, faults) => {
  const wish = wishIn(new URLSearchParams(query), paris);
  expect(Object.values(faultsIn(wish, wish.kind!, paris, START)).filter(Boolean)).toEqual(faults);
});

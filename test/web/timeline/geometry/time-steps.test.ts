import { expect, test } from 'vitest';
import { DAY, HOUR, secondsOf } from '../../../../src/web/format/time.ts';
import { Zone } from '../../../../src/web/format/zone.ts';
import { boundariesOf, cellAt, MONTH, WEEK } from '../../../../src/web/timeline/geometry/time-steps.ts';

const zoneOf = (name: string) => new Zone(name, () => secondsOf('2027-01-01T00:00:00Z'));

const lasting = (start: string, hours: number) => ({
  start: secondsOf(start),
  end: secondsOf(start) + hours * HOUR,
});

test.each([
  ['a short day', 'Europe/Paris', '2027-03-28T12:00:00Z', DAY, '2027-03-27T23:00:00Z', 23],
  ['a long day', 'America/New_York', '2027-11-07T12:00:00Z', DAY, '2027-11-07T04:00:00Z', 25],
  ['a day with no midnight', 'America/Havana', '2027-03-14T12:00:00Z', DAY, '2027-03-14T05:00:00Z', 23],
  ['a day with two midnights', 'America/Havana', '2027-11-07T12:00:00Z', DAY, '2027-11-07T04:00:00Z', 25],
  ['a week, from Monday', 'Asia/Tokyo', '2027-03-03T00:00:00Z', WEEK, '2027-02-28T15:00:00Z', 168],
  ['a month', 'Europe/Paris', '2027-03-15T00:00:00Z', MONTH, '2027-02-28T23:00:00Z', 743],
])('%s has its true length', (_, name, time, step, start, hours) => {
  expect(cellAt(zoneOf(name), secondsOf(time), step)).toEqual(lasting(start, hours));
});

test('boundaries enclose their period', () => {
  expect(boundariesOf(zoneOf('UTC'), { start: 100, end: HOUR }, HOUR)).toEqual([0, HOUR, 2 * HOUR]);
});

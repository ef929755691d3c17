import { expect, test } from 'vitest';
import { secondsOf } from '../../../../src/web/format/time.ts';
import { Zone } from '../../../../src/web/format/zone.ts';
import { percentText, recentMonths } from '../../../../src/web/site/usage/chart-data.ts';

test('a share is 0% or 100% only if it is none or all', () => {
  expect([0, 1, 500, 999, 1000].map((part) => percentText(part, 1000))).toEqual([
    '0%',
    '<1%',
    '50%',
    '>99%',
    '100%',
  ]);
});

test('calendar months begin at the zone’s midnight', () => {
  const now = secondsOf('2027-04-10T00:00:00Z');
  expect(recentMonths(new Zone('Europe/Paris', () => now), now)[1]).toEqual({
    value: '2027-03',
    label: 'March 2027',
    start: secondsOf('2027-02-28T23:00:00Z'),
    end: secondsOf('2027-03-31T22:00:00Z'),
  });
});

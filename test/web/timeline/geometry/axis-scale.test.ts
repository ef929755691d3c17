import { expect, test } from 'vitest';
import { HOUR, instantOf, secondsOf } from '../../../../src/web/format/time.ts';
import { Zone } from '../../../../src/web/format/zone.ts';
import { scaleOf } from '../../../../src/web/timeline/geometry/axis-scale.ts';

const zoneOf = (name: string) => new Zone(name, () => secondsOf('2027-01-01T00:00:00Z'));

const lasting = (start: string, hours: number) => ({
  start: secondsOf(start),
  end: secondsOf(start) + hours * HOUR,
});

test.each([
  ['skips the hour that spring does', 'Europe/Paris', '2027-03-28T00:00:00Z', ['01:00', '03:00', '04:00']],
  ['repeats the hour that autumn does', 'Europe/Paris', '2027-10-31T00:00:00Z', ['02:00', '02:00', '03:00']],
  [
    'follows a zone that is off the hour',
    'Asia/Kathmandu',
    '2027-03-01T00:15:00Z',
    ['06:00', '07:00', '08:00'],
  ],
  [
    'follows a change of half an hour',
    'Australia/Lord_Howe',
    '2027-10-02T14:30:00Z',
    ['01:00', '03:00', '04:00'],
  ],
])('the axis %s', (_, name, start, labels) => {
  const { fine } = scaleOf(zoneOf(name), lasting(start, 3), HOUR / 60);
  expect(fine.map(({ label }) => label)).toEqual(labels);
});

test('a day of odd length says so, and a weekend is the local one', () => {
  const { coarse, weekend } = scaleOf(zoneOf('Europe/Paris'), lasting('2027-03-26T23:00:00Z', 60), 300);
  expect(coarse.map(({ label }) => label)).toEqual(['Sat 27 Mar', 'Sun 28 Mar (23 hours)', 'Mon 29 Mar']);
  expect(weekend.map(({ start }) => instantOf(start))).toEqual([
    '2027-03-26T23:00:00Z',
    '2027-03-27T23:00:00Z',
  ]);
});

test.each([1, 24, 168, 720, 4320, 8784])('%d hours get a readable number of marks at any width', (hours) => {
  for (const pixels of [280, 1050, 2400]) {
    const { fine } = scaleOf(
      zoneOf('Europe/Paris'),
      lasting('2027-03-01T00:00:00Z', hours),
      (hours * HOUR) / pixels,
    );
    expect(fine.length).toBeGreaterThan(1);
    expect(pixels / fine.length).toBeGreaterThan(18);
  }
});

import { expect, test } from 'vitest';
import { DAY, HOUR, instantOf, secondsOf } from '../../../src/web/format/time.ts';
import { Zone } from '../../../src/web/format/zone.ts';
import { boundariesOf, cellAt, MONTH, WEEK } from '../../../src/web/timeline/geometry/boundaries.ts';
import { fractionOf, placeOf, surroundings, zoomed } from '../../../src/web/timeline/geometry/period.ts';
import { scaleOf } from '../../../src/web/timeline/geometry/scale.ts';
import { stairsPath } from '../../../src/web/timeline/geometry/stairs.ts';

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

test('boundaries enclose their period', () => {
  expect(boundariesOf(zoneOf('UTC'), { start: 100, end: HOUR }, HOUR)).toEqual([0, HOUR, 2 * HOUR]);
});

test('zooming keeps its anchor in place, between an hour and a year', () => {
  const view = { start: 0, end: 4 * DAY };
  expect(fractionOf(zoomed(view, DAY, DAY), DAY)).toBe(0.25);
  expect(zoomed(view, 1, 0)).toEqual({ start: 0, end: HOUR });
  expect(zoomed(view, Infinity, 0)).toEqual({ start: 0, end: 366 * DAY });
});

test('what is loaded holds still through a small pan', () => {
  expect(surroundings({ start: 1100, end: 2200 })).toEqual(surroundings({ start: 1150, end: 2250 }));
});

test('what runs past the view is cut at its edge', () => {
  const view = { start: 100, end: 200 };
  expect(placeOf(view, { start: 150, end: Infinity })).toEqual({ left: '50%', width: '50%' });
  const levels = [
    { start: 50, end: 150, amount: 4 },
    { start: 150, end: 300, amount: 1 },
  ];
  expect(stairsPath(levels, view, 4, true)).toBe('M0 100V0H500V75H1000V100z');
});

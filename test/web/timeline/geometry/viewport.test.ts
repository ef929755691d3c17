import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../../../src/web/format/time.ts';
import {
  fractionOf,
  paddedPeriod,
  positionStyle,
  stepChartPath,
  zoomed,
} from '../../../../src/web/timeline/geometry/viewport.ts';

test('zooming keeps its anchor in place, between an hour and a year', () => {
  const view = { start: 0, end: 4 * DAY };
  expect(fractionOf(zoomed(view, DAY, DAY), DAY)).toBe(0.25);
  expect(zoomed(view, 1, 0)).toEqual({ start: 0, end: HOUR });
  expect(zoomed(view, Infinity, 0)).toEqual({ start: 0, end: 366 * DAY });
});

test('the loaded period stays the same through a small pan', () => {
  expect(paddedPeriod({ start: 1100, end: 2200 })).toEqual(paddedPeriod({ start: 1150, end: 2250 }));
});

test('what runs past the view is cut at its edge', () => {
  const view = { start: 100, end: 200 };
  expect(positionStyle(view, { start: 150, end: Infinity })).toEqual({ left: '50%', width: '50%' });
  const levels = [
    { start: 50, end: 150, amount: 4 },
    { start: 150, end: 300, amount: 1 },
  ];
  expect(stepChartPath(levels, view, 4, true)).toBe('M0 100V0H500V75H1000V100z');
});

import { expect, test } from 'vitest';
import { amountsText } from '../../../src/web/format/amounts.ts';
import { durationText, relativeText } from '../../../src/web/format/time.ts';
import { START } from '../../support/ledger.ts';

test('durations and amounts read as people say them', () => {
  expect([90, 'PT76H', 86_460, 0].map((each) => durationText(each))).toEqual([
    '1 minute 30 seconds',
    '3 days 4 hours',
    '1 day',
    '0 seconds',
  ]);
  expect([30, 5400, -86_390].map((ahead) => relativeText(START + ahead, START))).toEqual([
    'now',
    'in 1 hour 30 minutes',
    '1 day ago',
  ]);
  expect(amountsText({ memory: 1.5 * 2 ** 40, constructor: 2, cpu: 0.5, gpu: 1 })).toBe(
    '1 GPU, 0.5 CPUs, 1.5 TiB memory, 2 constructor',
  );
});

test('a time that is nearly five hours away does not read as four', () => {
  expect(relativeText(5 * 3600 - 60, 0)).toBe('in 4 hours 59 minutes');
});

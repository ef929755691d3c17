import { expect, test } from 'vitest';
import { percentText } from '../../../../src/web/site/usage/chart-data.ts';

test('a share is 0% or 100% only if it is none or all', () => {
  expect([0, 1, 500, 999, 1000].map((part) => percentText(part, 1000))).toEqual([
    '0%',
    '<1%',
    '50%',
    '>99%',
    '100%',
  ]);
});

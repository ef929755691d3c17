import { describe, expect, it } from 'vitest';
import { formatAmount, parseAmount, plainAmount } from '../../../src/model/values/amounts.ts';

describe('an amount', () => {
  it.each([
    ['cpu', 8, 8],
    ['cpu', 0.001, 0.001],
    ['cpu', 1.005, 1.005],
    ['cpu', '500m', 0.5],
    ['cpu', ' 2 ', 2],
    ['cpu', 0, 0],
    ['licence', '2k', 2000],
    ['memory', 0, 0],
    ['memory', '64Gi', 64 * 2 ** 30],
    ['memory', '1.5 GiB', 1.5 * 2 ** 30],
    ['memory', '512 GB', 512e9],
    ['memory', '512M', 512e6],
    ['memory', 2 ** 20, 2 ** 20],
    ['disk', '512B', 512],
    ['storage', '20Ti', 20 * 2 ** 40],
  ])('of %s written %j is replied as %d', (name, written, plain) => {
    expect(plainAmount(name, parseAmount(name, written))).toBe(plain);
  });

  it.each([
    ['memory', 1, 'add a unit, such as "1Gi"'],
    ['disk', '64', 'add a unit'],
    ['storage', 2 ** 20 - 1, 'add a unit'],
    ['memory', '512m', 'thousandths of a byte'],
    ['memory', '64 gigs', 'not an amount of memory'],
    ['memory', '9000Pi', 'too large'],
    ['cpu', -1, 'negative'],
    ['cpu', 0.0001, 'more than three decimals'],
    ['cpu', '', 'not an amount'],
    ['cpu', '1,5', 'not an amount'],
    ['cpu', Number.NaN, 'not an amount'],
  ])('of %s written %j is refused: %s', (name, written, cause) => {
    expect(() => parseAmount(name, written)).toThrow(cause);
  });

  it.each([
    ['cpu', '0.5'],
    ['memory', '0'],
    ['memory', '512B'],
    ['memory', '1.5Gi'],
    ['storage', '20Ti'],
  ])('of %s is shown as it was written, %s', (name, written) => {
    expect(formatAmount(name, parseAmount(name, written))).toBe(written);
  });
});

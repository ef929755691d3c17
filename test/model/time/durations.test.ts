import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatDuration, isoDuration, parseDuration } from '../../../src/model/time/durations.ts';

describe('a duration', () => {
  it.each([
    ['PT90M', 'PT1H30M'],
    ['90m', 'PT1H30M'],
    ['1h30m', 'PT1H30M'],
    ['1h 30m', 'PT1H30M'],
    ['1.5h', 'PT1H30M'],
    ['2d', 'PT48H'],
    ['P1DT1S', 'PT24H1S'],
    ['P1W', 'PT168H'],
    ['5s', 'PT5S'],
    ['0', 'PT0S'],
  ])('written %s is replied as %s', (written, iso) => {
    expect(isoDuration(parseDuration(written))).toBe(iso);
  });

  it.each(['', '90', 'P', 'PT', 'P1DT', 'P1M', 'P1Y', '1M', '-5s', '30m1h', '500ms'])(
    'written %j is refused',
    (written) => {
      expect(() => parseDuration(written)).toThrow('is not a duration');
    },
  );

  it('is whole seconds', () => {
    expect(() => parseDuration('1.5s')).toThrow('whole number of seconds');
  });

  it('reads back from both forms that it is written in', () => {
    const property = fc.property(fc.nat(), fc.constantFrom(isoDuration, formatDuration), (seconds, write) => {
      expect(parseDuration(write(seconds))).toBe(seconds);
    });
    fc.assert(property, { seed: 1 });
  });
});

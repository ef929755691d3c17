import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formatInstant, parseMoment, resolveMoment } from '../../../src/model/time/instants.ts';

describe('an instant', () => {
  it.each([
    ['2027-03-01T09:00:00Z', undefined, '2027-03-01T09:00:00Z'],
    ['2027-03-01t09:00:00z', undefined, '2027-03-01T09:00:00Z'],
    ['2027-03-01T09:00:00.999Z', undefined, '2027-03-01T09:00:00Z'],
    ['2027-03-01T09:00:00+05:45', undefined, '2027-03-01T03:15:00Z'],
    ['2027-03-01T09:00:00-08:00', 'Europe/Paris', '2027-03-01T17:00:00Z'],
    ['2027-03-01T09:00', 'Europe/Paris', '2027-03-01T08:00:00Z'],
    ['2027-07-01 09:00:00', 'Europe/Paris', '2027-07-01T07:00:00Z'],
    ['2028-02-29T00:00:00Z', undefined, '2028-02-29T00:00:00Z'],
    ['now', undefined, '1970-01-01T00:01:00Z'],
  ])('written %s in the zone %s is replied as %s', (written, zone, reply) => {
    expect(formatInstant(resolveMoment(parseMoment(written, zone), 60))).toBe(reply);
  });

  it.each([
    ['2027-03-01T09:00:00', undefined, 'has no time zone'],
    ['2027-03-28T02:30:00', 'Europe/Paris', 'a clock change skips it'],
    ['2027-10-31T02:30:00', 'Europe/Paris', 'a clock change repeats it'],
    ['2027-03-01T09:00:00', 'Mars/Olympus', 'is not a time zone'],
    ['2027-02-29T09:00:00Z', undefined, 'is not a time'],
    ['2027-03-01T24:00:00Z', undefined, 'is not a time'],
    ['2027-03-01T09:00:00+25:00', undefined, 'is not a time'],
    ['2027-03-01', 'UTC', 'is not a time'],
    ['tomorrow', undefined, 'is not a time'],
  ])('written %s in the zone %s is refused: %s', (written, zone, cause) => {
    expect(() => parseMoment(written, zone)).toThrow(cause);
  });
});

it('formats any second of the years 0000 to 9999 as Date does', () => {
  const seconds = fc.integer({ min: -62_167_219_200, max: 253_402_300_799 });
  const isAsDate = (at) => formatInstant(at) === new Date(at * 1000).toISOString().replace('.000', '');
  fc.assert(fc.property(seconds, isAsDate), { seed: 1, numRuns: 2000 });
  expect(() => formatInstant(Infinity)).toThrow(RangeError);
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseTypedTime } from '../../../src/cli/flags/time.ts';
import { Clock, secondsOf } from '../../../src/terminal/clock.ts';

/** A Wednesday, at 10:02 in Paris. */
const clock = new Clock(secondsOf('2027-03-03T09:02:00Z'), 'Europe/Paris');
const read = (text: string, start?: number) => clock.local(parseTypedTime(text, clock, start));

describe('a typed time', () => {
  it.each([
    ['tomorrow 9:00', 'Thu 2027-03-04 09:00'],
    ['  Tomorrow,  at 9 PM ', 'Thu 2027-03-04 21:00'],
    ['9am tomorrow', 'Thu 2027-03-04 09:00'],
    ['today noon', 'Wed 2027-03-03 12:00'],
    ['yesterday', 'Tue 2027-03-02 00:00'],
    ['9am', 'Thu 2027-03-04 09:00'],
    ['10:00', 'Wed 2027-03-03 10:00'],
    ['12am', 'Thu 2027-03-04 00:00'],
    ['12:30pm', 'Wed 2027-03-03 12:30'],
    ['friday 14:00', 'Fri 2027-03-05 14:00'],
    ['wed 14:00', 'Wed 2027-03-03 14:00'],
    ['wednesday 8:00', 'Wed 2027-03-10 08:00'],
    ['wednesday', 'Wed 2027-03-10 00:00'],
    ['sat 9am', 'Sat 2027-03-06 09:00'],
    ['2027-04-01 09:00', 'Thu 2027-04-01 09:00'],
    ['2027-4-1T9:00:30', 'Thu 2027-04-01 09:00:30'],
    ['2027-04-01', 'Thu 2027-04-01 00:00'],
    ['2027-04-01T09:00:00.250Z', 'Thu 2027-04-01 11:00'],
    ['2027-04-01 9:00 UTC', 'Thu 2027-04-01 11:00'],
    ['2027-04-01 09:00 -04:00', 'Thu 2027-04-01 15:00'],
    ['in 2h', 'Wed 2027-03-03 12:02'],
    ['in 1 hour 30 minutes', 'Wed 2027-03-03 11:32'],
    ['+2d', 'Fri 2027-03-05 10:02'],
    ['90m ago', 'Wed 2027-03-03 08:32'],
  ])('reads %j as %s', (text, expected) => {
    expect(read(text)).toBe(expected);
  });

  it('leaves "now" to the server', () => {
    expect(parseTypedTime('Now', clock)).toBe('now');
  });

  it.each([
    ['5pm', 'Fri 2027-03-12 17:00'],
    ['9am', 'Sat 2027-03-13 09:00'],
    ['monday 9:00', 'Mon 2027-03-15 09:00'],
    ['+2h', 'Fri 2027-03-12 11:00'],
    ['in 2h', 'Wed 2027-03-03 12:02'],
  ])('reads the end %j of what starts on the 12th at 9:00 as %s', (text, expected) => {
    expect(read(text, secondsOf('2027-03-12T08:00:00Z'))).toBe(expected);
  });

  it.each([
    ['2027-03-28 02:30', /does not exist: a clock change skips it in Europe\/Paris/],
    ['2027-10-31 02:30', /ambiguous.*\+02:00 or \+01:00/],
    ['2027-02-30 09:00', /no day 30 in month 2/],
    ['Mon 2027-03-02 09:00', /is a Tue/],
    ['in 9999999999w', /choose a nearer time/],
    ...['', '9', 'tomorrow 9', '25:00', '13pm', '9:60', '03/04/2027', 'next friday', 'constructor'].map(
      (text) => [text, /is not a time; write it like/] as [string, RegExp],
    ),
  ])('refuses %j', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  it('reads back every time that it prints, also while the clocks change', () => {
    const changes = ['2027-10-31T01:00:00Z', '2027-03-28T01:00:00Z', '2027-04-03T15:00:00Z'].map(secondsOf);
    const zones = fc.constantFrom('Europe/Paris', 'Australia/Lord_Howe', 'Asia/Kathmandu', 'UTC');
    fc.assert(
      fc.property(
        zones,
        fc.constantFrom(...changes),
        fc.integer({ min: -7200, max: 7200 }),
        (zone, at, by) => {
          const there = new Clock(clock.now, zone);
          expect(parseTypedTime(there.local(at + by), there)).toBe(at + by);
        },
      ),
      { seed: 1 },
    );
  });
});

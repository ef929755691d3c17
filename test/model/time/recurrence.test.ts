import { expect, test } from 'vitest';
import { formatInstant } from '../../../src/model/time/instants.ts';
import { expandRule, parseRule } from '../../../src/model/time/recurrence.ts';

const NOW = Date.parse('2027-01-01T00:00Z') / 1000;
const DAYS = 'FREQ=DAILY;COUNT=3';

/** Month, day and time in UTC. */
function expand(rule: string, start = '03-01T09:00Z', zone = 'UTC') {
  return expandRule(parseRule(rule), Date.parse(`2027-${start}`) / 1000, zone, NOW)
    .map(({ start }) => formatInstant(start).slice(5, 16))
    .join(' ');
}

// biome-ignore format: one case a line
test.each([
  ['a skipped hour moves later', DAYS, '03-13T02:30-05:00', 'America/New_York', '03-13T07:30 03-14T07:30 03-15T06:30'],
  ['a repeated hour is the first', DAYS, '10-30T02:30+02:00', 'Europe/Paris', '10-30T00:30 10-31T00:30 11-01T01:30'],
  ['a start in the second of a repeated hour stays', DAYS, '10-31T02:30+01:00', 'Europe/Paris', '10-31T01:30 11-01T01:30 11-02T01:30'],
  ['a skipped half hour moves by half an hour', DAYS, '10-02T02:15+10:30', 'Australia/Lord_Howe', '10-01T15:45 10-02T15:45 10-03T15:15'],
  ['a repeated half hour is the first', DAYS, '04-03T01:45+11:00', 'Australia/Lord_Howe', '04-02T14:45 04-03T14:45 04-04T15:15'],
  ['a skipped midnight is one o’clock', DAYS, '09-04T00:00-04:00', 'America/Santiago', '09-04T04:00 09-05T04:00 09-06T03:00'],
  ['hours elapse when clocks go forward', 'FREQ=HOURLY;COUNT=3', '03-28T01:00+01:00', 'Europe/Paris', '03-28T00:00 03-28T01:00 03-28T02:00'],
  ['hours elapse when clocks go back', 'FREQ=HOURLY;UNTIL=20271031T020000Z', '10-31T02:00+02:00', 'Europe/Paris', '10-31T00:00 10-31T01:00 10-31T02:00'],
  ['two hours that become one count once', 'FREQ=DAILY;BYHOUR=2,3;COUNT=2', '03-28T00:00+01:00', 'Europe/Paris', '03-28T01:00 03-29T00:00'],
  ['UNTIL in UTC includes its instant', 'FREQ=DAILY;UNTIL=20270302T000000Z', '03-01T09:00+09:00', 'Asia/Tokyo', '03-01T00:00 03-02T00:00'],
  ['UNTIL in UTC is not a local time', 'FREQ=DAILY;UNTIL=20270302T165959Z', '03-01T09:00-08:00', 'America/Los_Angeles', '03-01T17:00'],
  ['UNTIL with no Z is local', 'FREQ=DAILY;UNTIL=20270302T085959', '03-01T09:00+09:00', 'Asia/Tokyo', '03-01T00:00'],
  ['UNTIL as a date includes that local day', 'FREQ=DAILY;UNTIL=20270302', '03-01T23:00-08:00', 'America/Los_Angeles', '03-02T07:00 03-03T07:00'],
  ['a start that does not match is no occurrence', 'rrule:freq=weekly;byday=tu,th;count=2;', '03-01T09:00Z', 'UTC', '03-02T09:00 03-04T09:00'],
  ['weekdays are local', 'FREQ=WEEKLY;BYDAY=MO;COUNT=1', '03-01T08:00+13:00', 'Pacific/Auckland', '02-28T19:00'],
  ['a month without the day has none', 'FREQ=MONTHLY;COUNT=2', '01-31T09:00Z', 'UTC', '01-31T09:00 03-31T09:00'],
  ['a position picks within its period', 'FREQ=MONTHLY;BYDAY=MO,FR;BYSETPOS=-1;COUNT=2', '03-01T09:00Z', 'UTC', '03-29T09:00 04-30T09:00'],
])('%s', (_, rule, start, zone, expected) => {
  expect(expand(rule, start, zone)).toBe(expected);
});

test.each([
  'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR',
  'FREQ=HOURLY;BYDAY=MO;BYHOUR=9,10,11,12',
  'FREQ=DAILY;BYHOUR=9,12,15,18;BYSETPOS=4',
  'FREQ=SECONDLY',
])('%s gives as many occurrences as the bound', (rule) => {
  expect(
    new Set(expandRule(parseRule(`${rule};COUNT=1000`), NOW, 'Europe/Paris', NOW).map(({ start }) => start))
      .size,
  ).toBe(1000);
});

test.each([
  ['every week', /not part of an RRULE/],
  ['COUNT=2', /add FREQ/],
  ['FREQ=DAILY;COUNT=0', /COUNT takes/],
  ['FREQ=DAILY;COUNT=2;COUNT=3', /twice/],
  ['FREQ=DAILY;COUNT=2;UNTIL=20270401', /not both/],
  ['FREQ=DAILY;COUNT=2;BYHOUR=24', /0 to 23/],
  ['FREQ=DAILY;COUNT=2;BYWEEKNO=3', /not a valid RRULE/],
  ['FREQ=DAILY;UNTIL=20270230', /not a time/],
  ['FREQ=DAILY;COUNT=1001', /\(occurrences\)/],
  ['FREQ=SECONDLY;UNTIL=20300101', /\(occurrences\)/],
  ['FREQ=SECONDLY;UNTIL=99990101', /\(horizon\)/],
  ['FREQ=YEARLY;INTERVAL=999999999999;COUNT=2', /INTERVAL takes/],
  ['FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30;COUNT=2', /only 0 of its 2/],
  ['FREQ=SECONDLY;INTERVAL=2;BYSECOND=1;COUNT=2', /too seldom/],
  ['FREQ=DAILY;BYHOUR=1,2,3,4,5,6,7,8;BYSETPOS=8;COUNT=1000', /too seldom/],
])('%s is refused', (rule, cause) => {
  expect(() => expand(rule)).toThrow(cause);
});

test.each([
  ['BYWEEKNO=52;BYDAY=SA,SU;COUNT=4', '2028-01-01', '2028-01-01 2028-01-02 2028-12-30 2028-12-31'],
  ['BYWEEKNO=-1;BYDAY=SA,SU;COUNT=2', '2028-01-02', '2028-01-02 2028-12-30'],
  ['BYWEEKNO=53;BYDAY=FR;COUNT=1', '2027-01-01', '2027-01-01'],
  ['BYWEEKNO=20;BYDAY=MO;INTERVAL=2;COUNT=2', '2028-01-01', '2028-05-15 2030-05-13'],
  ['BYWEEKNO=1;BYDAY=MO;UNTIL=20291231', '2029-06-01', '2029-12-31'],
])('a week that spans two years is whole: %s from %s', (rule, day, expected) => {
  const starts = expandRule(parseRule(`FREQ=YEARLY;${rule}`), Date.parse(`${day}T09:00Z`) / 1000, 'UTC', NOW);
  expect(starts.map(({ start }) => formatInstant(start).slice(0, 10)).join(' ')).toBe(expected);
});

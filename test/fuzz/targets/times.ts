import fc from 'fast-check';
import { dateOrNow } from '../../../src/blazar/translation/dates-and-ids.ts';
import { parseTimeOfDay, parseTypedTime } from '../../../src/cli/flags/time.ts';
import { BOUNDS } from '../../../src/model/bounds.ts';
import { parseDuration } from '../../../src/model/time/durations.ts';
import {
  checkTimeZone,
  formatInstant,
  parseMoment,
  resolveMoment,
} from '../../../src/model/time/instants.ts';
import { expandRule, parseRule } from '../../../src/model/time/recurrence.ts';
import { Clock } from '../../../src/terminal/clock.ts';
import { parseTypedDuration } from '../../../src/terminal/flags.ts';
import { digits, joined, listOf, numeral, oneOf } from '../inputs.ts';
import type { Target } from '../target.ts';
import { ARGUMENT_CHARACTERS } from './values.ts';

const NOW = Date.UTC(2027, 2, 1) / 1000;
const ZONE = 'Europe/Paris';
const CLOCK = new Clock(NOW, ZONE);

/** The ends of the calendar, and the days on which Paris changes its clocks. */
const date = fc.oneof(
  oneOf('0000-01-01', '9999-12-31', '1969-12-31', '1911-03-10', '2027-03-28', '2027-10-31', '2028-02-29'),
  joined(digits(2026, 2033), '-', digits(0, 13, 2), '-', digits(0, 32, 2)),
);
const time = joined(
  oneOf('00', '02', '09', '23', '24'),
  ':',
  digits(0, 60, 2),
  oneOf('', ':00', ':59', ':60', ':07.5'),
);
const offset = fc.oneof(
  oneOf('', '', 'Z', 'z'),
  joined(oneOf('+', '-'), digits(0, 24, 2), oneOf(':00', ':59', ':60')),
);
export const instant = joined(date, oneOf('T', ' '), time, offset);
export const duration = fc.oneof(
  listOf(joined(numeral, oneOf('w', 'd', 'h', ' m', 's')), '', 2),
  joined(oneOf('P', 'PT', 'P1DT'), numeral, oneOf('W', 'D', 'H', 'M', 'S')),
);
const spokenDuration = fc.oneof(duration, listOf(joined(numeral, oneOf(' days', ' hour', 'mins')), ' ', 2));
const timeOfDay = fc.oneof(time, joined(digits(0, 13), oneOf('am', ' pm', ':30pm')), oneOf('noon'));

const upTo = (most: number) => listOf(digits(-most, most), ',', 3);
const rulePart = fc.oneof(
  joined('INTERVAL=', oneOf('1', '2', '7', '999999')),
  joined(oneOf('BYMONTH=', 'BYHOUR=', 'BYMINUTE=', 'BYSECOND='), listOf(digits(1, 12), ',')),
  joined(oneOf('BYMONTHDAY=', 'BYWEEKNO=', 'BYSETPOS='), upTo(31)),
  joined('BYYEARDAY=', upTo(366)),
  joined('BYDAY=', listOf(joined(oneOf('', '', '-1', '5', '53'), oneOf('MO', 'FR', 'SU')), ',')),
);
const rule = joined(
  oneOf('YEARLY', 'MONTHLY', 'WEEKLY', 'DAILY', 'HOURLY', 'MINUTELY', 'SECONDLY').map(
    (each) => `FREQ=${each};`,
  ),
  listOf(rulePart, ';', 3),
  fc.oneof(
    joined(';COUNT=', numeral),
    joined(
      ';UNTIL=',
      date.map((each) => each.replaceAll('-', '')),
      oneOf('', 'T023000', 'T235959Z'),
    ),
  ),
);
const all = (count: number, first = 0) => Array.from({ length: count }, (_, index) => first + index).join();
const EVERY_SECOND = `BYHOUR=${all(24)};BYMINUTE=${all(60)};BYSECOND=${all(60)}`;

/** A time that is read must also be one that the API can write, and read again. */
function writtenBack(moment: number | 'now') {
  const text = formatInstant(resolveMoment(moment, NOW));
  if (!/^\d{4}-/.test(text)) throw new Error(`It is written back as ${text}`);
  return moment;
}

export const TIMES: Target[] = [
  {
    name: 'durations',
    parse: parseDuration,
    samples: ['1w2d 3h4m5s', 'P1DT1.5H', '0'],
    words: ['P', 'T', 'h', '1h', 'Y'],
    grammar: duration,
    mostCharacters: BOUNDS.bodyBytes,
  },
  {
    name: 'instants',
    parse: (text) => writtenBack(parseMoment(text, ZONE)),
    samples: ['2027-03-01T09:00:00.5+01:00', '2027-03-01 09:00', 'now'],
    words: ['T', 'Z', ':', '+', '60', '24'],
    grammar: instant,
    mostCharacters: BOUNDS.bodyBytes,
  },
  {
    name: 'time zones',
    parse: (text) => [checkTimeZone(text), parseMoment('2027-03-01 09:00', text)],
    samples: ['America/Argentina/Buenos_Aires', 'utc', '+01:00'],
    words: ['/', ']', 'Etc/', ':', '[u-ca=iso8601]'],
    grammar: fc.oneof(offset, joined('Etc/GMT', digits(-15, 15)), joined(instant, oneOf('', `[${ZONE}]`))),
    mostCharacters: BOUNDS.bodyBytes,
  },
  {
    name: 'typed times',
    parse: (text) => writtenBack(parseTypedTime(text, CLOCK)),
    samples: ['tomorrow at 9:00', 'Mon, 2027-03-01 2pm', 'in 1 hour 30 min', '2d ago', '2027-03-01 9:00 utc'],
    words: ['at ', 'in ', ' ago', '+', 'now', 'noon', 'fri', ':', '1 ', 't'],
    grammar: fc.oneof(
      instant,
      joined(
        fc.oneof(date, oneOf('', 'today', 'friday', 'sun 2027-03-28')),
        oneOf(' ', ' at ', ', '),
        timeOfDay,
      ),
      joined(oneOf('in ', '+', 'now + '), spokenDuration),
      joined(spokenDuration, ' ago'),
    ),
    mostCharacters: ARGUMENT_CHARACTERS,
  },
  {
    name: 'typed times of day',
    parse: parseTimeOfDay,
    samples: ['9am', '14:30:05', 'at noon'],
    words: [':', 'pm', 'at '],
    grammar: timeOfDay,
    mostCharacters: ARGUMENT_CHARACTERS,
  },
  {
    name: 'typed durations',
    parse: parseTypedDuration,
    samples: ['2 days', '1 hour 30 min'],
    words: ['weeks', '1 ', 's'],
    grammar: spokenDuration,
    mostCharacters: ARGUMENT_CHARACTERS,
  },
  {
    name: 'Blazar dates',
    parse: (text) => dateOrNow.safeParse(text).data,
    samples: ['2027-03-01 10:00', '2027-3-1 9:00', 'now'],
    words: [':', '1 ', '24'],
    grammar: joined(date, ' ', time),
    mostCharacters: BOUNDS.bodyBytes,
  },
  {
    name: 'recurrence rules',
    parse: (text) => expandRule(parseRule(text), NOW, ZONE, NOW),
    samples: ['RRULE:FREQ=WEEKLY;BYDAY=MO,WE;BYHOUR=9;COUNT=3', 'freq=monthly;byday=-1fr;until=20270630'],
    words: [';', '=', '1,', 'MO,', ';BYSETPOS=1', ';WKST=SU', ';COUNT=1'],
    grammar: rule,
    mostCharacters: BOUNDS.textLength,
    extremes: {
      'the most occurrences': () => 'FREQ=DAILY;COUNT=1000',
      'a day that never comes': () => 'FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30;COUNT=1',
      'a position that never comes': () =>
        `FREQ=DAILY;BYHOUR=${all(24)};BYMINUTE=${all(15)};BYSETPOS=366;COUNT=1`,
      'every second of a year': () =>
        `FREQ=YEARLY;BYYEARDAY=${all(366, 1)};${EVERY_SECOND};BYSETPOS=-1;COUNT=5`,
      'every week, by the hour': () => `FREQ=HOURLY;BYDAY=MO;BYYEARDAY=${all(366, 1)};BYSETPOS=2;COUNT=1`,
    },
  },
];

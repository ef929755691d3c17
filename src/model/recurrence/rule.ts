import { BOUNDS } from '../bounds.ts';
import { quote } from '../quote.ts';
import { ParseError } from '../refusal.ts';

const FREQUENCIES = ['YEARLY', 'MONTHLY', 'WEEKLY', 'DAILY', 'HOURLY', 'MINUTELY', 'SECONDLY'];

/** An RRULE whose every part has been checked, by the part's name. It has FREQ, and either COUNT or UNTIL. */
export type Rule = ReadonlyMap<string, string>;

interface Syntax {
  readonly accepts: (value: string) => boolean;
  readonly expected: string;
}

function matching(pattern: RegExp, expected: string): Syntax {
  return { accepts: (value) => pattern.test(value), expected };
}

function listOf({ accepts, expected }: Syntax): Syntax {
  return { accepts: (values) => values.split(',').every(accepts), expected };
}

function numbers(least: number, most: number): Syntax {
  return listOf({
    accepts: (value) =>
      /^[+-]?\d{1,3}$/.test(value) && +value >= least && +value <= most && (+value !== 0 || least === 0),
    expected: `numbers from ${least} to ${most}${least < 0 ? ', except 0' : ''}`,
  });
}

/** The library that expands a rule passes over what it cannot read, so each part is checked here first. */
const SYNTAX = new Map<string, Syntax>([
  ['FREQ', { accepts: (value) => FREQUENCIES.includes(value), expected: `one of ${FREQUENCIES.join(', ')}` }],
  ['COUNT', matching(/^0*[1-9]\d*$/, 'a whole number from 1 up')],
  ['UNTIL', matching(/^\d{8}(T\d{6}Z?)?$/, 'a time like 20270630T090000Z, or a date like 20270630')],
  ['INTERVAL', matching(/^0*[1-9]\d{0,5}$/, 'a whole number from 1 to 999999')],
  ['BYMONTH', numbers(1, 12)],
  ['BYWEEKNO', numbers(-53, 53)],
  ['BYYEARDAY', numbers(-366, 366)],
  ['BYMONTHDAY', numbers(-31, 31)],
  [
    'BYDAY',
    listOf(matching(/^([+-]?(0?[1-9]|[1-4]\d|5[0-3]))?(MO|TU|WE|TH|FR|SA|SU)$/, 'days like MO,WE or -1FR')),
  ],
  ['BYHOUR', numbers(0, 23)],
  ['BYMINUTE', numbers(0, 59)],
  ['BYSECOND', numbers(0, 59)],
  ['BYSETPOS', numbers(-366, 366)],
  ['WKST', matching(/^(MO|TU|WE|TH|FR|SA|SU)$/, 'a day like MO')],
]);

function readPart(part: string): [name: string, value: string] {
  const [, name = '', value = ''] = /^(\w+)=(.*)$/.exec(part) ?? [];
  const syntax = SYNTAX.get(name);
  if (!syntax) {
    throw new ParseError(
      `${quote(part)} is not part of an RRULE; write it like "FREQ=WEEKLY;BYDAY=MO,WE;COUNT=10"`,
    );
  }
  if (!syntax.accepts(value)) throw new ParseError(`${name} takes ${syntax.expected}`);
  return [name, [...new Set(value.split(','))].join(',')];
}

export function tooManyOccurrences(): ParseError {
  return new ParseError(`it gives more than ${BOUNDS.occurrences} leases (occurrences); end it sooner`);
}

/** Reads an RRULE of RFC 5545, in either case, with or without `RRULE:`. */
export function parseRule(text: string): Rule {
  if (text.length > BOUNDS.textLength)
    throw new ParseError(`a rule has at most ${BOUNDS.textLength} characters (textLength); shorten it`);
  const rule = new Map<string, string>();
  const parts = text
    .trim()
    .toUpperCase()
    .replace(/^RRULE:/, '')
    .split(';');
  for (const [name, value] of parts
    .map((part) => part.trim())
    .filter(Boolean)
    .map(readPart)) {
    if (rule.has(name)) throw new ParseError(`${name} is given twice; keep one`);
    rule.set(name, value);
  }
  if (!rule.has('FREQ')) throw new ParseError('it does not say how often; add FREQ, such as FREQ=WEEKLY');
  if (rule.has('COUNT') && rule.has('UNTIL')) throw new ParseError('give either COUNT or UNTIL, not both');
  if (!rule.has('COUNT') && !rule.has('UNTIL')) throw new ParseError('it never ends; add COUNT or UNTIL');
  if (Number(rule.get('COUNT')) > BOUNDS.occurrences) throw tooManyOccurrences();
  return rule;
}

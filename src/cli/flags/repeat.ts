import { Option } from 'commander';
import type { SeriesRequest } from '../../client/index.ts';
import { ParseError } from '../../model/refusal.ts';
import { dayOf, formatInstant } from '../../model/time/instants.ts';
import type { Clock } from '../../terminal/clock.ts';
import { usageFailure } from '../../terminal/failure.ts';
import { atLeast, flag, once } from '../../terminal/flags.ts';
import { timeOf } from './time.ts';

export interface RepeatFlags {
  readonly repeat?: string;
  readonly times?: number;
  readonly repeatUntil?: string;
  readonly skipConflicts?: boolean;
}

const RULES_BY_WORD = new Map([
  ['hourly', 'FREQ=HOURLY'],
  ['daily', 'FREQ=DAILY'],
  ['weekdays', 'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR'],
  ['weekly', 'FREQ=WEEKLY'],
  ['monthly', 'FREQ=MONTHLY'],
]);
const WORDS = [...RULES_BY_WORD.keys()].join(', ');

function rule(text: string): string {
  const known = text.includes('=') ? text.replace(/;$/, '') : RULES_BY_WORD.get(text.trim().toLowerCase());
  if (known) return known;
  throw new ParseError(
    `${JSON.stringify(text)} is not one of ${WORDS}, or an RRULE like "FREQ=WEEKLY;BYDAY=MO,WE"`,
  );
}

export function repeatFlags(): Option[] {
  return [
    flag('--repeat <rule>', `book a series: ${WORDS}, or an RRULE`, once(rule)).conflicts([
      'offer',
      'notBefore',
      'notAfter',
      'untilReleased',
    ]),
    flag('--times <number>', 'how many occurrences the series has', once(atLeast(1))).conflicts(
      'repeatUntil',
    ),
    flag('--repeat-until <day>', 'the last day on which an occurrence may start'),
    new Option('--skip-conflicts', 'book the occurrences that fit, in place of all or none'),
  ];
}

/** Says whether the flags ask for a series, and refuses the other flags of a series without --repeat. */
export function isRepeated({ repeat, times, repeatUntil, skipConflicts }: RepeatFlags): boolean {
  if (repeat !== undefined) return true;
  if ((times ?? repeatUntil ?? skipConflicts) === undefined) return false;
  throw usageFailure(
    '--times, --repeat-until and --skip-conflicts are for a series; add --repeat, such as --repeat weekly.',
  );
}

function endingOf({ times, repeatUntil }: RepeatFlags, clock: Clock, start: number): string {
  const until = timeOf('--repeat-until', repeatUntil, clock, start);
  if (!until) return times === undefined ? '' : `;COUNT=${times}`;
  return `;UNTIL=${formatInstant(dayOf(until.seconds, clock.timeZone)).slice(0, 10).replaceAll('-', '')}`;
}

export function repeatFrom(
  flags: RepeatFlags,
  clock: Clock,
  start: number,
): Pick<SeriesRequest, 'repeat' | 'timeZone' | 'skipConflicts'> {
  const repeat = flags.repeat + endingOf(flags, clock, start);
  if (!/(COUNT|UNTIL)=/i.test(repeat))
    throw usageFailure('Say when the series ends, with --times (such as --times 10) or --repeat-until.');
  return { repeat, timeZone: clock.timeZone, skipConflicts: flags.skipConflicts };
}

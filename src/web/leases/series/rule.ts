// The iCalendar recurrence rules (RRULE) that the page offers and describes.
import { listText } from '../../format/text.ts';

/** The rules on offer. Each maps to the number of days from a lease to the suggested start of its series. */
export const REPEAT_RULES = {
  'FREQ=DAILY': 1,
  'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR': 1,
  'FREQ=WEEKLY': 7,
  'FREQ=WEEKLY;INTERVAL=2': 14,
};

export type RepeatRule = keyof typeof REPEAT_RULES;

const UNITS = new Map([
  ['HOURLY', 'hour'],
  ['DAILY', 'day'],
  ['WEEKLY', 'week'],
  ['MONTHLY', 'month'],
  ['YEARLY', 'year'],
]);
const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** Describes a rule in words, such as `Every weekday`. A rule that is too complex is returned unchanged. */
export function ruleText(repeat: string): string {
  const parts = repeat
    .toUpperCase()
    .replace(/^RRULE:/, '')
    .split(';');
  const {
    FREQ = '',
    INTERVAL = '1',
    BYDAY = '',
    ...rest
  }: Record<string, string> = Object.fromEntries(parts.map((part) => part.split('=')));
  const unit = UNITS.get(FREQ);
  if (!unit || /\d/.test(BYDAY) || Object.keys(rest).some((key) => key.startsWith('BY'))) return repeat;
  const every = INTERVAL === '1' ? `Every ${unit}` : `Every ${INTERVAL} ${unit}s`;
  if (every === 'Every week' && BYDAY === 'MO,TU,WE,TH,FR') return 'Every weekday';
  const days = DAYS.filter((day) => BYDAY.split(',').includes(day.slice(0, 2).toUpperCase()));
  return days.length > 0 ? `${every} on ${listText(days)}` : every;
}
